#pragma once

#include <snug/apps/cli/command_line.hpp>

namespace snug {

/// Reads a TOML file whose keys are `options` without their dashes. Any other key is refused.
Given read_config(const std::string& path, const std::vector<Option>& options);

}  // namespace snug
