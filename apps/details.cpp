#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <snug/apps/details.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>

namespace snug {
namespace {

constexpr std::size_t mistakes_shown = 12;
constexpr int largest_thumbnail = 96;

std::pair<std::string, Graph> baseline_for(const Graph& graph, std::optional<CellSize> cells) {
  const Task task = graph.task();
  if (const Layer* cell = recurrent_cell(graph)) {
    const Graph whole = highway_model(enas_highway_cell(), cell->shape.channels, task.classes);
    return {"enas-rnn", task.text ? whole : cell_alone(whole)};
  }
  if (cells) return {"enas-cnn", build_cell_network(enas_cells(), *cells, task, Purpose::inference)};
  return {"resnet-8", resnet_8(task)};
}

/// A JPEG as the percent-encoded part of a data URL.
std::string thumbnail(const ImageSet& pictures, int index) {
  MapShape shape = at_resolution(pictures.shape, std::min(pictures.shape.height, largest_thumbnail));
  shape.channels = shape.channels == 3 ? 3 : 1;
  const std::string jpeg =
      encode_jpeg(fit_picture({pictures.shape, {pictures.image(index), pictures.image(index + 1)}}, shape));
  return fmt::format("%{:02x}", fmt::join(std::vector<unsigned char>(jpeg.begin(), jpeg.end()), "%"));
}

}  // namespace

void add_baseline(Summary& summary, const Graph& graph, const Device& device, std::optional<CellSize> cells) {
  const auto [name, baseline] = baseline_for(graph, cells);
  summary.details["baseline"] = costs_to_json(cost(baseline, device));
  summary.details["baseline"]["name"] = name;
}

void add_mistakes(Summary& summary, const Tensor& logits, const ImageSet& pictures,
                  const std::vector<int>& truth, const std::vector<std::string>& labels) {
  struct Mistake {
    float probability;
    int picture, said;
  };
  std::vector<Mistake> mistakes;
  std::map<std::pair<int, int>, int> confusion;
  for (int i = 0; i < pictures.size(); ++i) {
    const std::span<float> row = logits.narrow(0, i, 1).values();
    const int said = static_cast<int>(std::ranges::max_element(row) - row.begin());
    ++confusion[{truth[i], said}];
    float total = 0;
    for (const float logit : row) total += std::exp(logit - row[said]);
    if (said != truth[i] && std::isfinite(total)) mistakes.push_back({1 / total, i, said});
  }
  std::ranges::stable_sort(mistakes, std::greater(), &Mistake::probability);
  mistakes.resize(std::min(mistakes.size(), mistakes_shown));

  summary.details.update({{"labels", labels}, {"confusion", Json::array()}, {"mistakes", Json::array()}});
  for (const auto& [cell, count] : confusion)
    summary.details["confusion"].push_back({cell.first, cell.second, count});
  for (const auto& [probability, picture, said] : mistakes) {
    summary.details["mistakes"].push_back(
        {{"label", truth[picture]},
         {"said", said},
         {"probability", probability},
         {"file", pictures.files.empty() ? fmt::format("test picture {}", picture) : pictures.files[picture]},
         {"jpeg", thumbnail(pictures, picture)}});
  }
}

}  // namespace snug
