#include <algorithm>

#include <snug/nn/train/rising_resolution.hpp>

namespace snug {
namespace {

constexpr int min_input_side = 24, min_last_side = 3;
constexpr double half_ends = 0.25, three_quarters_end = 0.6;  // of the run

int shorter_side(const MapShape& shape) { return std::min(shape.height, shape.width); }

}  // namespace

bool suits_rising_resolution(const Graph& graph) {
  int last_side = 0;
  for (const Layer& layer : graph.layers()) {
    const Padding padding = layer.window.padding;
    if (layer.kind == LayerKind::flatten || padding == Padding::valid || padding == Padding::symmetric)
      return false;
    if (layer.kind == LayerKind::global_average) last_side = shorter_side(graph.input_shape(layer));
  }
  return shorter_side(graph[0].shape) >= min_input_side && last_side >= min_last_side;
}

MapShape rising_resolution(const MapShape& full, const Position& position) {
  if (position.fraction() >= three_quarters_end) return full;
  const double scale = position.fraction() < half_ends ? 0.5 : 0.75;
  const auto even = [=](int side) { return 2 * static_cast<int>(std::lround(scale * side / 2)); };
  return {even(full.height), even(full.width), full.channels};
}

Graph with_input(const Graph& graph, const MapShape& shape) {
  return graph.edited([&](int index, Layer& layer) {
    if (index == 0) layer.shape = shape;
  });
}

ImageSet shrunk(const Subset& pictures, const MapShape& shape) {
  const ImageSet& all = *pictures.images;
  ImageSet own{.shape = all.shape};
  own.pixels.reserve(pictures.size() * all.shape.count());
  for (const int index : pictures.indices) {
    own.pixels.insert(own.pixels.end(), all.image(index), all.image(index + 1));
    own.labels.push_back(all.labels[index]);
  }
  return resized(own, {shape, {Frame::squash}});
}

}  // namespace snug
