#include <algorithm>
#include <numeric>

#include <snug/nn/ranks.hpp>
#include <snug/nn/train/batch_parts.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

float differentiate_in_parts(const Graph& graph, ParameterStore& parameters, int batch, const Recipe& recipe,
                             Mode mode, const DifferentiatePart& differentiate) {
  // A small batch leaves the last ranks idle.
  const int workers = std::clamp(batch / min_examples_per_rank, 1, ranks()), size = batch / workers;
  if (rank() >= workers) return 0;
  const bool in_turn = recipe.micro_batch > 0 || !recipe.ghost_batch;
  const int parts = recipe.micro_batch > 0 ? divide_up(size, recipe.micro_batch)
                    : in_turn              ? 1
                                           : std::max(1, size / recipe.ghost_batch.value_or(size));
  const auto own = [&](int part) {
    const int index = rank() * parts + part;
    const auto start_of = [&](int i) { return static_cast<int>(Index{batch} * i / (workers * parts)); };
    const int count = start_of(index + 1) - start_of(index);
    return BatchPart{index, start_of(index), count, static_cast<float>(count) / static_cast<float>(batch)};
  };
  if (in_turn) {
    float loss = 0;
    for (int part = 0; part < parts; ++part) loss += differentiate(own(part), parameters, mode);
    return loss;
  }

  // Ghost batch norm. Each part has gradients of its own on the same weights, and only the first moves the
  // running statistics.
  const NamedTensors weights = parameters.values_for(graph);
  std::vector<std::optional<ParameterStore>> stores(parts);
  std::vector<float> losses(parts);
  side_by_side(parts, [&](int part) {
    losses[part] = differentiate(own(part), part == 0 ? parameters : stores[part].emplace(weights),
                                 part == 0 || mode != Mode::training ? mode : Mode::shared);
  });
  for (const std::optional<ParameterStore>& store : stores) {
    if (store) parameters.add_gradients(*store);
  }
  return std::accumulate(losses.begin(), losses.end(), 0.0F);
}

float statistics_momentum(const Schedule& schedule, const Position& position, int steps) {
  const auto step = static_cast<float>(steps + 1),
             speed = schedule.rate(position) / static_cast<float>(schedule.peak);
  return std::max(0.1F * std::clamp(std::max(speed, 1000 / step), 0.1F, 1.0F), 1 / step);
}

}  // namespace snug
