// From a user's folder or table to a SignalStore, with all that is to be said about it.
#pragma once

#include <snug/nn/graph/model.hpp>
#include <snug/nn/reporting/observer.hpp>
#include <snug/nn/signal/signal_store.hpp>
#include <snug/nn/tasks/data_source.hpp>

namespace snug {

/// With all three splits.
SignalStore read_signals(const DataSource& source, const Observer& observer);

/// The test split is all that `model` has not seen, and the training split is the rest.
SignalStore read_unseen_signals(const DataSource& source, const Model& model, const Observer& observer);

}  // namespace snug
