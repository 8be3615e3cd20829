#include <algorithm>
#include <cmath>
#include <set>

#include <snug/nas/forecast/shortlist.hpp>

namespace snug {
namespace {

constexpr std::size_t max_alternatives = 7;
constexpr double cheaper = 0.8;

std::array<long, 4> outline_of(const Graph& graph, const Costs& costs, const Costs& of_best) {
  long last_pixels = 0;
  for (const Layer& layer : graph.layers()) {
    if (layer.kind == LayerKind::global_average) last_pixels = graph.input_shape(layer).pixels();
  }
  return {graph[0].shape.pixels(), graph[1].shape.pixels(), last_pixels,
          std::lround(std::log2(static_cast<double>(costs.macs) / static_cast<double>(of_best.macs)))};
}

}  // namespace

std::vector<Candidate> varied_finalists(const std::vector<Candidate>& ranked, const Problem& problem,
                                        int count) {
  std::vector<Candidate> finalists;
  std::set<std::array<long, 4>> outlines;
  for (auto next = ranked.begin(); next != ranked.end() && std::ssize(finalists) < count; ++next) {
    const Graph graph = problem.space.build(next->architecture, problem.task, Purpose::inference);
    if (outlines.insert(outline_of(graph, next->costs, ranked[0].costs)).second) finalists.push_back(*next);
  }
  return finalists;
}

std::vector<Candidate> cheaper_alternatives(const std::vector<Candidate>& ranked, const Problem& problem) {
  const std::vector<Resource> counted = costs_that_count(problem.objective);
  const auto share_of_first = [&](const Candidate& candidate) {
    double largest = 0;
    for (const Resource& resource : counted)
      largest = std::max(largest, resource.used(candidate.costs) / resource.used(ranked[0].costs));
    return largest;
  };
  std::vector<Candidate> alternatives{ranked.at(0)};
  for (const Candidate& candidate : ranked) {
    if (alternatives.size() < max_alternatives &&
        share_of_first(candidate) <= cheaper * share_of_first(alternatives.back()))
      alternatives.push_back(candidate);
  }
  return alternatives;
}

}  // namespace snug
