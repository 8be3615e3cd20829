#include <algorithm>

#include <snug/nas/transfer/start_trials.hpp>
#include <snug/nn/pretrained/ridge.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/tasks/task_kind.hpp>

namespace snug {
namespace {

/// The validation split of a few hundred photos is too small to tell two trials apart, so trials hold out
/// more.
constexpr double held_out_share = 0.25, max_held_out = 1000;

}  // namespace

void TrialScore::keep(const State& state) {
  state("accuracy", accuracy);
  state("smooth_accuracy", smooth_accuracy);
  state("steps", steps);
}

TrainingData hold_out_groups(const Subset& pictures, double share) {
  const ImageSet& set = *pictures.images;
  std::map<int, std::vector<int>> members;
  for (const int index : pictures.indices) members[set.group_of(index)].push_back(index);
  std::vector<int> order, left(set.classes.size());
  for (const auto& [group, own] : members) order.push_back(group);
  Random(0).shuffle(order);
  for (const int index : pictures.indices) ++left[set.labels[index]];
  const std::vector<int> counts = left;

  TrainingData data{{&set}, {&set}};
  for (const int group : order) {
    const std::vector<int>& own = members[group];
    const int label = set.labels[own[0]], size = static_cast<int>(own.size());
    const bool holds_out =
        left[label] > size &&
        (left[label] == counts[label] || counts[label] - left[label] + size <= share * counts[label]);
    if (holds_out) left[label] -= size;
    std::ranges::copy(own, std::back_inserter((holds_out ? data.validation : data.train).indices));
  }
  if (data.validation.size() == 0) data.validation = data.train;
  return data;
}

StartTrials::StartTrials(const Subset& pictures, Duration duration, std::uint64_t seed,
                         Checkpoints* checkpoints, const Observer& observer)
    : data_(hold_out_groups(pictures, std::min(held_out_share, max_held_out / pictures.size()))),
      settings_{.duration = std::move(duration), .seed = seed, .checkpoints = checkpoints},
      observer_(observer),
      loop_(checkpoints, "trials", [this](const State& state) { state("scores", scores_); }) {}

TrialScore StartTrials::run(const std::string& what, const Graph& graph, const Recipe& recipe) {
  if (scores_.contains(what)) return scores_[what];
  const Subset held_out = data_.validation.at_size(graph[0].shape);
  settings_.recipe = recipe;
  TrialScore score;
  {
    StageProgress progress(observer_, "trying", "steps");
    const auto on_step = [&](const Position& position, int steps, float) {
      progress.update(position.fraction(), score.steps = steps);
    };
    // Only the last score counts, so the trainer's own validation gets a single picture.
    const Model model =
        train(graph, TrainingData{data_.train.at_size(graph[0].shape).balanced(), held_out.slice(0, 1)},
              settings_, {on_step})
            .model;
    const Tensor outputs = outputs_in_runtime(model, held_out);
    std::vector<int> labels;
    for (const int index : held_out.indices) labels.push_back(held_out.images->labels[index]);
    score.accuracy = accuracy(outputs, held_out);
    score.smooth_accuracy = smooth_accuracy(outputs, labels);
  }
  observer_.note(with_commas(score.steps) + " steps " + what + " give " +
                 metric_of(graph.task()).format(score.accuracy) + ".");
  return scores_[what] = score;
}

}  // namespace snug
