#include <algorithm>
#include <bit>
#include <cmath>

#include <snug/nn/runtime/integer.hpp>

namespace snug {
namespace {

Multiplier multiplier_for(double factor) {
  int shift = 0;
  const auto value = std::llround(std::ldexp(std::frexp(factor, &shift), 31));
  if (shift < -29) return {0, 0};
  if (value == 1LL << 31) return {1 << 30, std::min(shift + 1, 28)};
  return {static_cast<std::int32_t>(value), std::min(shift, 28)};
}

/// As `Rescaling` in the kernels, and then to a byte.
std::int8_t rescaled(std::int32_t x, Multiplier m, int zero) {
  const int right = std::max(-m.shift, 0);
  const std::int64_t high = ((std::int64_t{x} << std::clamp(m.shift, 0, 12)) * m.value + (1 << 30)) >> 31;
  const std::int64_t rounded = right == 0 ? high : (high + (1LL << (right - 1)) - (high < 0)) >> right;
  return static_cast<std::int8_t>(std::clamp<std::int64_t>(rounded + zero, -128, 127));
}

/// Through the steps that TFLite has: a function of fixed scale, and then a product or a change of scale.
ByteTable activation_table(Activation kind, Quantisation in, Quantisation out) {
  const Quantisation fixed = kind == Activation::tanh ? tanh_quantisation : sigmoid_quantisation;
  const bool swish = kind == Activation::swish;
  const Multiplier multiplier = multiplier_for((swish ? double{in.scale} : 1) * fixed.scale / out.scale);
  ByteTable table{};
  for (int byte = -128; byte < 128; ++byte) {
    const double x = in.real(byte), y = kind == Activation::tanh ? std::tanh(x) : 1 / (1 + std::exp(-x));
    const int steps = fixed.nearest(y) - fixed.zero;
    table[byte + 128] = rescaled(swish ? steps * (byte - in.zero) : steps, multiplier, out.zero);
  }
  return table;
}

/// TFLite folds the division into the multiplier.
Multiplier mean_multiplier(double factor, int count) {
  const Multiplier whole = multiplier_for(factor);
  const int shift =
      std::min(static_cast<int>(std::bit_width(static_cast<unsigned>(count))) - 1, 29 + whole.shift);
  return {static_cast<std::int32_t>((std::int64_t{whole.value} << shift) / count), whole.shift - shift};
}

}  // namespace

std::vector<IntegerChannel> integer_channels(const Network& network, int index) {
  const Layer& layer = network.graph[index];
  const double input_scale = network.graph[layer.inputs[0]].quantisation.scale;
  const float *bias = network.weights.at(layer.name + ".bias").data(),
              *scales = network.weights.at(layer.name + ".scale").data();
  std::vector<IntegerChannel> channels;
  channels.reserve(layer.shape.channels);
  for (int c = 0; c < layer.shape.channels; ++c) {
    const double unit = input_scale * scales[c];
    channels.push_back({static_cast<std::int32_t>(std::lround(std::clamp(bias[c] / unit, -0x1p28, 0x1p28))),
                        multiplier_for(unit / layer.quantisation.scale)});
  }
  return channels;
}

StepConstants::StepConstants(const Network& network, const PlannedStep& step) {
  const auto of = [&](int layer) { return network.graph[layer].quantisation; };
  const StepLayers& layers = step.layers;
  const Quantisation first = of(layers.result), last = of(layers.sum >= 0 ? layers.sum : layers.result);
  input = of(layers.input).zero;
  if (step.kind == StepKind::separable) middle = of(layers.depthwise).zero;
  result = first.zero;
  sum = last.zero;
  if (layers.sum >= 0) {
    const Quantisation second = of(layers.residual);
    const double unit = 2.0 * std::max(first.scale, second.scale);
    residual = second.zero;
    own = multiplier_for(first.scale / unit);
    other = multiplier_for(second.scale / unit);
    total = multiplier_for(std::min(std::ldexp(unit, -kernels::addition_shift) / last.scale, 0.999));
  }
  if (step.kind == StepKind::global_average)
    mean = mean_multiplier(double{of(layers.input).scale} / first.scale,
                           step.geometry.rows.in * step.geometry.columns.in);
  if (step.activation != Activation::none)
    table = activation_table(step.activation, last, of(layers.activation));
}

Graph with_normalisation(const Graph& simplified) {
  Graph result;
  Layer pixels = simplified[0], normalise = simplified[0];
  if (simplified.is_int8()) pixels.quantisation = pixel_quantisation;
  normalise.kind = LayerKind::depthwise;
  normalise.name = "#normalise";
  normalise.inputs = {result.append(pixels)};
  normalise.bias = true;
  result.append(normalise);
  for (Layer layer : std::span(simplified.layers()).subspan(1)) {
    for (int& source : layer.inputs) ++source;
    result.append(std::move(layer));
  }
  result.add_output(simplified.outputs()[0] + 1);
  return result;
}

Network with_normalisation(const Model& model) {
  const Network simple = simplify(model.graph, model.weights);
  Network result{with_normalisation(simple.graph), simple.weights};
  const int channels = simple.graph[0].shape.channels;
  const float whole = model.graph.is_int8() ? 127 : 1;
  const Tensor scale = Tensor::uninitialised({channels}), bias = Tensor::uninitialised({channels});
  for (int c = 0; c < channels; ++c) {
    scale.data()[c] = 1 / (whole * model.normalisation.deviation[c]);
    bias.data()[c] = -model.normalisation.mean[c] / model.normalisation.deviation[c];
  }
  result.weights["#normalise.weight"] =
      model.graph.is_int8() ? Tensor::full({channels, 1, 1, 1}, whole) : scale.reshape({channels, 1, 1, 1});
  result.weights["#normalise.bias"] = bias;
  result.weights["#normalise.scale"] = scale;
  return result;
}

std::vector<ByteTable> input_tables(const Model& model) {
  std::vector<ByteTable> tables;
  for (const auto& [bias, multiplier] : integer_channels(with_normalisation(model), 1)) {
    ByteTable& table = tables.emplace_back();
    for (int pixel = 0; pixel < 256; ++pixel)
      table[pixel] = rescaled(bias + 127 * pixel, multiplier, model.graph[0].quantisation.zero);
  }
  return tables;
}

}  // namespace snug
