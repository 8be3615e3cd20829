#pragma once

#include <snug/nn/evaluation.hpp>
#include <snug/nn/learner.hpp>
#include <snug/nn/train/batch_parts.hpp>

namespace snug {

class PictureLearner final : public Learner {
 public:
  PictureLearner(const TrainingData& data, const Recipe& recipe, const ForwardOptions& options,
                 Random random);

  float score(const Graph& graph, std::span<const int> examples) override;
  std::vector<float> score_each(std::span<const Graph> graphs, std::span<const int> examples) override;
  float validate(const Graph& graph) override { return score(graph, validation_); }
  float validate_at(const Graph& graph, const Position& position) override;
  Model model(const Graph& graph) override;
  Sizes sizes() const override;

 private:
  float differentiate(const Graph& graph, const Position& position) override;
  float differentiate(const Graph& graph, const Subset& pictures, const Position& position);
  float differentiate(const Graph& graph, const Subset& pictures, const BatchPart& part,
                      ParameterStore& store, Mode mode) const;
  Subset validation_pictures(std::span<const int> examples) const;
  float score(const Graph& graph, const Subset& pictures);
  int count_right(const Graph& graph, ParameterStore& store, const Subset& pictures,
                  const std::function<void(int)>& progress) const;
  /// The size of the pictures at this point of the run, if that is less than `graph` takes.
  std::optional<MapShape> smaller_size(const Graph& graph, const Position& position) const;
  /// The risk of overfitting, 0 to 1, from epochs x parameters / pictures.
  float overfitting(const Graph& graph) const;

  Subset validation_;
  Normalisation normalisation_;
  BatchStream batches_;
  BatchStream::Strength strength_;  // of this step's augmentation
};

constexpr int scoring_batch = 128;  // of the paper's reward
}  // namespace snug
