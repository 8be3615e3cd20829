#pragma once

#include <snug/data/signal/augmentation.hpp>
#include <snug/nn/learner.hpp>
#include <snug/nn/signal/signal_store.hpp>
#include <snug/nn/train/batch_parts.hpp>

namespace snug {

/// Learns from windows at random places of the recordings, with every class equally likely.
class SignalLearner final : public Learner {
 public:
  SignalLearner(const SignalExamples& examples, const Recipe& recipe, const ForwardOptions& options,
                Random random);

  float score(const Graph& graph, std::span<const int> examples) override;
  float validate(const Graph& graph) override;
  Model model(const Graph& graph) override;
  Sizes sizes() const override { return sizes_; }

 private:
  float differentiate(const Graph& graph, const Position& position) override;
  /// Part of this step's batch, as [example, height, width, channels] for all runs of `graph`.
  Batch draw_batch(const Graph& graph, const SignalStore::Tracks& tracks, const BatchPart& part) const;
  Subset validation_windows(const Graph& graph) const;
  float accuracy_on(const Graph& graph, const Subset& windows);

  const SignalStore& store_;
  /// For each class that has any, its recordings' indices: each once for every window that it holds.
  std::vector<std::vector<int>> by_class_;
  Sizes sizes_{};
};

/// The same for all data, since a front end gives bytes of a known range.
Normalisation signal_normalisation(const InputShape& input);

}  // namespace snug
