#pragma once

#include <snug/apps/cli/command_line.hpp>
#include <snug/data/signal/signal_options.hpp>

namespace snug {

/// --window, --sample-rate, --group and --label.
std::vector<Option> signal_options(SignalOptions& options);

}  // namespace snug
