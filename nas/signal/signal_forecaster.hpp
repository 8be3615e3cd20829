#pragma once

#include <snug/nas/forecast/forecaster.hpp>
#include <snug/nn/signal/signal_store.hpp>

namespace snug {

/// The store must outlive it.
std::unique_ptr<Forecaster> signal_forecaster(const SignalExamples& examples, const Recipe& recipe);

}  // namespace snug
