// The strategies on NAS-Bench-Macro (Su et al. 2021), a table of 6,561 trained networks: how many networks
// each has to evaluate until it has one within 0.3 points of the best that fits a limit on FLOPs.
//
//   snug_tabled cifar10.json [FIRST_SEED [MEGAFLOPS...]]
//
// A sample that breaks the limit is not looked up. That, or one that was drawn before, costs no evaluation.
#include <iostream>
#include <numeric>

#include <snug/nas/exploration.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/tensor/statistics.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int layers = 8, seeds = 50;
constexpr double tolerance = 0.3;  // points of accuracy

struct Row {
  double accuracy, flops;
};
using Table = std::map<std::string, Row>;

/// Nothing is trained, so a graph needs only the network's key in the table, which is its input's name.
class TabledSpace final : public SearchSpace {
 public:
  TabledSpace() {
    for (int layer = 0; layer < layers; ++layer)
      declare(
          {"layer" + std::to_string(layer), "block", {"identity", "3x3 expanded by 3", "5x5 expanded by 6"}});
  }

  Graph build(const Architecture& architecture, const Task& /*task*/, Purpose /*purpose*/) const override {
    std::string key;
    for (const int choice : architecture.choices) key += std::to_string(choice);
    GraphBuilder net;
    net.graph.add_output(net.relu(net.input({1, 1, 1}, key.c_str())));
    return net.graph;
  }
};

/// Ends an exploration at the first network that is good enough.
struct Found : std::exception {};

/// A strategy that has found nothing after its samples starts again, and keeps the count.
int evaluations_needed(const Table& table, const Problem& problem, double target,
                       ExplorationSettings settings) {
  std::map<std::string, float> evaluated;
  const Scorer score = [&](const Architecture&, const Graph& graph) {
    const double accuracy = table.at(graph[0].name).accuracy;
    if (!problem.objective.fits(problem.objective.costs(graph))) return 0.0F;
    evaluated[graph[0].name] = static_cast<float>(accuracy / 100);
    if (accuracy >= target) throw Found();
    return evaluated[graph[0].name];
  };
  try {
    for (;; ++settings.seed) explore(problem, score, settings);
  } catch (const Found&) {
    return static_cast<int>(evaluated.size());
  }
}

void compare(const Table& table, double max_flops, int first_seed) {
  double best = 0;
  for (const auto& [key, row] : table) best = row.flops <= max_flops ? std::max(best, row.accuracy) : best;
  const auto flops = [&](const Graph& graph) { return table.at(graph[0].name).flops; };
  const TabledSpace space;
  const Problem problem{
      space, {}, {host_device(), {{resources::own("FLOPs", Unit::count, flops), max_flops}}}};

  std::cout << max_flops / 1e6 << "M FLOPs, best " << best << "%:";
  using enum StrategyKind;
  const std::optional<int> with_critic = 24, without;
  for (const auto& [kind, samples_per_score] : {std::pair(reinforce, with_critic),
                                                {reinforce, without},
                                                {evolution, without},
                                                {random, with_critic},
                                                {random, without}}) {
    const StrategyKind strategy = kind;
    const std::optional<int> per_score = samples_per_score;
    std::vector<double> counts(seeds);
    side_by_side(seeds, [&](int i) {
      counts[i] = evaluations_needed(table, problem, best - tolerance,
                                     {.samples = 2000,
                                      .strategy = strategy,
                                      .seed = static_cast<std::uint64_t>(first_seed + i) << 32,
                                      .samples_per_score = per_score});
    });
    std::cout << "\n  " << strategy_names.at(static_cast<std::size_t>(strategy))
              << (per_score ? " with a critic" : "") << ": mean "
              << std::accumulate(counts.begin(), counts.end(), 0.0) / seeds << ", median " << median(counts);
  }
  std::cout << '\n';
}

void run(const std::vector<std::string>& arguments) {
  Table table;
  // The file has more keys than snug's own reader allows in one object.
  const nlohmann::json file = nlohmann::json::parse(read_file(arguments.at(0)));
  for (const auto& [key, row] : file.items()) table[key] = {row.at("mean_acc"), row.at("flops")};
  std::vector<double> limits;
  for (std::size_t i = 2; i < arguments.size(); ++i) limits.push_back(std::stod(arguments[i]));
  for (const double limit : limits.empty() ? std::vector<double>{40, 60, 80} : limits)
    compare(table, limit * 1e6, arguments.size() > 1 ? std::stoi(arguments[1]) : 0);
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  snug::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "snug_tabled: " << error.what() << '\n';
  return 1;
}
