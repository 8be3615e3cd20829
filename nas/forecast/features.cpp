#include <algorithm>
#include <cmath>

#include <snug/nas/forecast/features.hpp>
#include <snug/nn/graph/counts.hpp>

namespace snug {
namespace {

double side_of(const MapShape& shape) { return std::sqrt(shape.pixels()); }

/// Sums and extremes over the layers of a graph.
struct Survey {
  explicit Survey(const Graph& graph) {
    for (const Layer& layer : graph.layers()) {
      if (layer.has_weights()) add_weights(graph, layer);
      if (layer.kind == LayerKind::activation) add_activation(layer);
      if (layer.kind == LayerKind::batch_norm) {
        normalised_values += static_cast<double>(layer.shape.count());
        normalised_depthwise += graph[layer.inputs[0]].kind == LayerKind::depthwise ? 1 : 0;
      }
      if (layer.kind == LayerKind::add) {
        ++residuals;
        added_values += static_cast<double>(layer.shape.count());
      }
      if (layer.kind == LayerKind::max_pool) {
        ++pools;
        pooled_values += static_cast<double>(layer.shape.count());
      }
      if (layer.kind == LayerKind::multiply) {
        ++gates;
        gated_values += static_cast<double>(layer.shape.count());
      }
      if (layer.kind == LayerKind::global_average || layer.kind == LayerKind::flatten)
        last_map = graph.input_shape(layer);
    }
  }

  void add_weights(const Graph& graph, const Layer& layer) {
    const Counts counts = count(graph, layer);
    const auto own = static_cast<double>(counts.macs);
    const double log_side = std::log(side_of(layer.shape));
    if (macs == 0) first_map = layer.shape;
    (macs == 0                            ? stem_macs
     : layer.kind == LayerKind::depthwise ? depthwise_macs
     : layer.window.taps() > 1            ? dense_macs
                                          : pointwise_macs) += own;
    macs += own;
    parameters += static_cast<double>(counts.parameters);
    macs_by_log_side += own * log_side;
    macs_by_squared_log_side += own * log_side * log_side;
    ++layers;
    // The lesser of its two widths is the trunk's, also in an inverted block. A pooled one reads the trunk
    // twice.
    const Layer& source = graph[layer.inputs[0]];
    const int inputs =
        (source.kind == LayerKind::concatenate ? graph.input_shape(source) : source.shape).channels;
    if (layer.kind == LayerKind::convolution && layers > 1)
      profile.emplace_back(log_side, std::log(std::min(layer.shape.channels, inputs)));
    if (layer.window.taps() == 1) return;
    ++spatial_layers;
    dense_layers += layer.kind == LayerKind::convolution && layers > 1 ? 1 : 0;
    tiny_map_layers += side_of(layer.shape) < 3 ? 1 : 0;
    wide_kernels += layer.window.size.columns > 3 ? 1 : 0;
    // Each tap reaches as many input pixels further as one pixel of its own input is wide.
    receptive_field +=
        (layer.window.size.columns - 1) * side_of(graph[0].shape) / side_of(graph.input_shape(layer));
  }

  void add_activation(const Layer& layer) {
    if (layer.shape.pixels() == 1) return;
    const auto values = static_cast<double>(layer.shape.count());
    if (layer.activation == Activation::swish) swish_values += values;
    if (layer.activation == Activation::hard_swish) hard_swish_values += values;
  }

  double macs = 0, stem_macs = 0, depthwise_macs = 0, dense_macs = 0, pointwise_macs = 0, parameters = 0;
  double macs_by_log_side = 0, macs_by_squared_log_side = 0;
  double layers = 0, spatial_layers = 0, wide_kernels = 0, normalised_depthwise = 0;
  double dense_layers = 0, tiny_map_layers = 0, residuals = 0, gates = 0, pools = 0;
  double normalised_values = 0, added_values = 0, gated_values = 0, pooled_values = 0, swish_values = 0,
         hard_swish_values = 0;
  double receptive_field = 1;  // in input pixels
  std::vector<std::pair<double, double>>
      profile;  // of each mixing layer: the logarithms of its side and its width
  MapShape first_map, last_map;
};

/// A straight line through a `Survey::profile`.
struct WidthTrend {
  double harmonic_mean = 0;  // of the widths, in which the narrowest count most
  double growth = 0;         // width is about side^-growth
  double narrowing = 0;      // the sum of all falls of the width's logarithm
  double roughness = 0;      // the mean squared distance from the line
};

WidthTrend width_trend(const std::vector<std::pair<double, double>>& profile) {
  constexpr double least_variance = 0.05;  // for networks with one size of map
  const auto count = static_cast<double>(profile.size());
  double mean_side = 0, mean_width = 0, mean_inverse_width = 0, variance = least_variance, covariance = 0;
  for (const auto& [side, width] : profile) {
    mean_side += side / count;
    mean_width += width / count;
    mean_inverse_width += std::exp(-width) / count;
  }
  for (const auto& [side, width] : profile) {
    variance += (side - mean_side) * (side - mean_side) / count;
    covariance += (side - mean_side) * (width - mean_width) / count;
  }
  WidthTrend trend{.harmonic_mean = 1 / mean_inverse_width, .growth = -covariance / variance};
  for (const auto& [side, width] : profile)
    trend.roughness += std::pow(width - mean_width + trend.growth * (side - mean_side), 2) / count;
  for (std::size_t i = 1; i < profile.size(); ++i)
    trend.narrowing += std::max(0.0, profile[i - 1].second - profile[i].second);
  return trend;
}

}  // namespace

std::vector<Feature> accuracy_features(const Graph& graph, bool rises) {
  const Survey net(graph);
  const auto log_of = [](double value, double typical) { return std::log(std::max(value, 1.0) / typical); };
  const auto share = [](double part, double whole) { return part / std::max(whole, 1.0); };
  const double macs = log_of(net.macs, 2e6), parameters = log_of(net.parameters, 5e4),
               depth = log_of(net.spatial_layers + net.normalised_depthwise, 8),
               input = log_of(side_of(graph[0].shape), 32), first_side = log_of(side_of(net.first_map), 16),
               last_side = log_of(side_of(net.last_map), 3),
               reach = std::log(net.receptive_field / (2 * side_of(graph[0].shape)));
  // The mean and the variance of the logarithm of the side at which a MAC is spent.
  const double mean_log_side = share(net.macs_by_log_side, net.macs), work_side = mean_log_side - std::log(8),
               work_spread = share(net.macs_by_squared_log_side, net.macs) - mean_log_side * mean_log_side;
  const WidthTrend trend = width_trend(net.profile);
  // Widths go about as the 0.4th power of the MACs, and are taken relative to that.
  const double growth = trend.growth - 0.65, first_width = log_of(net.first_map.channels, 28) - 0.4 * macs,
               last_width = log_of(net.last_map.channels, 160) - 0.4 * macs;
  return {{"constant", 1},
          {"macs", macs},
          {"parameters", parameters},
          {"parameters squared", parameters * parameters},
          {"depth", depth},
          {"depth squared", depth * depth},
          {"input side", input},
          {"input side squared", input * input},
          {"first side", first_side},
          {"first width", first_width},
          {"first width squared", first_width * first_width},
          {"last side", last_side},
          {"last side squared", last_side * last_side},
          {"last width", last_width},
          {"last width squared", last_width * last_width},
          {"mean width", log_of(trend.harmonic_mean, 48)},
          {"tiny maps", std::log1p(net.tiny_map_layers)},
          {"growth", growth},
          {"roughness", trend.roughness},
          {"narrowing", trend.narrowing},
          {"reach", reach},
          {"reach squared", reach * reach},
          {"side of the work", work_side},
          {"side of the work squared", work_side * work_side},
          {"spread of the work", work_spread},
          {"dense share", share(net.dense_macs, net.macs)},
          {"dense layers", share(net.dense_layers, net.spatial_layers)},
          {"depthwise share", share(net.depthwise_macs, net.macs)},
          {"wide kernels", share(net.wide_kernels, net.spatial_layers)},
          {"inverted blocks", share(net.normalised_depthwise, net.spatial_layers)},
          {"any inverted", net.normalised_depthwise > 0 ? 1.0 : 0},
          {"residuals", share(net.residuals, net.spatial_layers)},
          {"pools", net.pools / 3},  // 1 for the usual three stages
          {"gates", std::log1p(net.gates)},
          {"either swish", net.swish_values + net.hard_swish_values > 0 ? 1.0 : 0},
          {"swish", net.swish_values > 0 ? 1.0 : 0},
          {"rises", rises ? 1.0 : 0},
          {"rises by side of the work", rises ? work_side : 0},
          {"rises by reach", rises ? reach : 0}};
}

std::vector<Feature> step_features(const Graph& graph, int batch) {
  const Survey net(graph);
  const double pictures = batch * 1e-6;
  return {{"input values", pictures * static_cast<double>(graph[0].shape.count())},
          {"stem macs", pictures * net.stem_macs},
          {"dense macs", pictures * net.dense_macs},
          {"pointwise macs", pictures * net.pointwise_macs},
          {"depthwise macs", pictures * net.depthwise_macs},
          {"normalised values", pictures * net.normalised_values},
          {"added values", pictures * net.added_values},
          {"gated values", pictures * net.gated_values},
          {"pooled values", pictures * net.pooled_values},
          {"swish values", pictures * net.swish_values},
          {"hard swish values", pictures * net.hard_swish_values},
          {"layers", 1e-6 * net.layers},
          {"parameters", 1e-6 * net.parameters}};
}

}  // namespace snug
