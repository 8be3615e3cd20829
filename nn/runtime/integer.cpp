#include <algorithm>
#include <bit>
#include <cmath>

#include <snug/nn/runtime/integer.hpp>

namespace snug {
namespace {

/// TFLite folds the division into the multiplier.
Multiplier mean_multiplier(double factor, int count) {
  const Multiplier whole = multiplier_for(factor);
  const int shift =
      std::min(static_cast<int>(std::bit_width(static_cast<unsigned>(count))) - 1, 29 + whole.shift);
  return {static_cast<std::int32_t>((std::int64_t{whole.value} << shift) / count), whole.shift - shift};
}

}  // namespace

Multiplier multiplier_for(double factor) {
  int shift = 0;
  const auto value = std::llround(std::ldexp(std::frexp(factor, &shift), 31));
  if (shift < -29) return {0, 0};
  if (value == 1LL << 31) return {1 << 30, std::min(shift + 1, 28)};
  return {static_cast<std::int32_t>(value), std::min(shift, 28)};
}

std::int32_t requantise(std::int32_t x, Multiplier multiplier) {
  constexpr std::int64_t limit = 1 << 30;  // far beyond a byte, and with room for a zero point
  const int left = std::clamp(multiplier.shift, 0, 12), right = std::max(-multiplier.shift, 0);
  const std::int64_t high = ((std::int64_t{x} << left) * multiplier.value + (1 << 30)) >> 31;
  const std::int64_t rounded = right == 0 ? high : (high + (1LL << (right - 1)) - (high < 0)) >> right;
  return static_cast<std::int32_t>(std::clamp(rounded, -limit, limit));
}

std::int8_t to_byte(std::int32_t steps, int zero_point) {
  return static_cast<std::int8_t>(std::clamp(steps + zero_point, -128, 127));
}

AdditionMultipliers addition_multipliers(Quantisation own, Quantisation other, Quantisation output) {
  const double unit = 2.0 * std::max(own.scale, other.scale);
  return {multiplier_for(own.scale / unit), multiplier_for(other.scale / unit),
          multiplier_for(std::min(std::ldexp(unit, -kernels::addition_shift) / output.scale, 0.999))};
}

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
    residual = of(layers.residual).zero;
    addition = addition_multipliers(first, of(layers.residual), last);
  }
  if (step.kind == StepKind::global_average)
    scale = mean_multiplier(double{of(layers.input).scale} / first.scale,
                            step.geometry.rows.in * step.geometry.columns.in);
  if (step.kind == StepKind::multiply) {
    residual = of(layers.residual).zero;
    scale = multiplier_for(double{of(layers.input).scale} * of(layers.residual).scale / first.scale);
  }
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
  for (const auto& [input, output] : simplified.states()) result.add_state({input + 1, output + 1});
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
      table[pixel] = to_byte(requantise(bias + 127 * pixel, multiplier), model.graph[0].quantisation.zero);
  }
  return tables;
}

}  // namespace snug
