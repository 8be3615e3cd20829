#include <bit>
#include <limits>

#include <fmt/format.h>

#include <snug/nn/export/explicit_padding.hpp>
#include <snug/nn/export/tflite_arena.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/io/front_end_json.hpp>
#include <snug/nn/runtime/integer.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace op = tflite_op;

constexpr std::size_t max_concatenated = 10;  // in TFLite Micro

/// The schema's ActivationFunctionType: a clip that a convolution or an addition applies as it writes.
enum class FusedActivation { none = 0, relu = 1, relu6 = 3 };
TfLiteOption option(FusedActivation activation) { return byte(static_cast<int>(activation)); }

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

/// Whether SAME padding puts `window` in the very places on `input` where its own padding does.
bool falls_as_same(const Window& window, const MapShape& input) {
  const kernels::Geometry own = window.over(input),
                          same = Window{window.size, window.stride, window.dilation}.over(input);
  const auto alike = [](const kernels::Axis& a, const kernels::Axis& b) {
    return a.out == b.out && a.pad == b.pad;
  };
  return alike(own.rows, same.rows) && alike(own.columns, same.columns);
}

/// From a simplified network to TFLite's tensors and calls. Without weights, the constants get shapes but no
/// data.
class TfliteTranslation {
 public:
  TfliteTranslation(const Network& network, Ends ends)
      : network_(network), graph_(network.graph), readers_(graph_.readers()) {
    output_ = translate_all(ends);
  }

  TfLite write(const std::string& metadata) const {
    TfLite result{file_.serialise(output_, metadata), {}, tflite_micro_arena(file_, output_)};
    for (const TfLiteCall& call : file_.calls()) result.operations.insert(call.operation.name);
    return result;
  }

  TfLiteCosts costs(std::int64_t metadata_bytes) const {
    return {file_.max_bytes(metadata_bytes), tflite_micro_arena(file_, output_)};
  }

 private:
  /// Returns the output tensor.
  int translate_all(Ends ends) {
    const bool from_bytes = graph_.is_int8() && ends == Ends::whole;
    TfLiteTensor pixels = like(graph_[0]);
    if (from_bytes) pixels = {pixels.shape, TfLiteType::uint8, {1}, 0};
    pixels.name = "pixels";
    const int input = file_.add(pixels);
    values_.push_back(from_bytes ? file_.apply(op::quantise, {input}, like(graph_[0])) : input);
    for (int index = 1; index < graph_.size(); ++index) values_.push_back(translate(index));

    int output = values_[graph_.outputs()[0]];
    if (ends == Ends::bare) return output;
    // In float32, since an int8 softmax would make classes tie.
    TfLiteTensor row = file_[output];
    row.shape = {1, row.shape[3]};
    output = file_.apply(op::reshape, {output, integers({2}, row.shape)}, row);
    if (graph_.is_int8()) output = file_.apply(op::dequantise, {output}, {row.shape});
    return file_.apply(op::softmax, {output}, {.shape = row.shape, .name = "probabilities"},
                       {word(std::bit_cast<int>(1.0F))});
  }

  TfLiteTensor like(const MapShape& shape, Quantisation quantisation) const {
    std::vector<int> sizes{1, shape.height, shape.width, shape.channels};
    if (!graph_.is_int8()) return {sizes};
    return {sizes, TfLiteType::int8, {quantisation.scale}, quantisation.zero};
  }
  TfLiteTensor like(const Layer& layer) const { return like(layer.shape, layer.quantisation); }

  int integers(std::vector<int> shape, const std::vector<int>& values) {
    return file_.add(
        {.shape = std::move(shape), .type = TfLiteType::int32, .data = bytes_of(values), .constant = true});
  }

  /// A constant of one element: `value` in float32, and `quantised` in int8.
  int scalar(float value, std::int8_t quantised, Quantisation quantisation) {
    TfLiteTensor tensor = like({}, quantisation);
    tensor.data = graph_.is_int8() ? bytes_of(std::vector{quantised}) : bytes_of(std::vector{value});
    tensor.constant = true;
    return file_.add(std::move(tensor));
  }
  /// A constant that is broadcast over a map. In int8 it must be positive.
  int scalar(float value) { return scalar(value, 127, zero_to(value)); }

  /// The activation that layer `index` applies itself, because that is its only reader.
  FusedActivation fused_activation(int index) const {
    const Layer* reader = graph_.only_reader(readers_[index]);
    const bool can_fuse = graph_[index].has_weights() || graph_[index].kind == LayerKind::add;
    if (!can_fuse || !reader || reader->kind != LayerKind::activation) return FusedActivation::none;
    if (reader->activation == Activation::relu6) return FusedActivation::relu6;
    return reader->activation == Activation::relu ? FusedActivation::relu : FusedActivation::none;
  }

  /// Adds the filter, with the input channels last, and the bias.
  std::vector<int> constants(int index) {
    const Layer& layer = graph_[index];
    const bool depthwise = layer.kind == LayerKind::depthwise;
    const int outputs = layer.shape.channels, inputs = graph_.input_shape(layer).channels;
    TfLiteTensor filter{
        .shape = {depthwise ? 1 : outputs, layer.window.size.rows, layer.window.size.columns, inputs},
        .constant = true};
    TfLiteTensor bias{.shape = {outputs}, .constant = true};
    if (graph_.is_int8()) {
      filter.type = TfLiteType::int8;
      filter.channel_axis = depthwise ? 3 : 0;
      bias.type = TfLiteType::int32;
      filter.scales = bias.scales = std::vector<float>(outputs);
    }
    if (!network_.weights.empty()) fill(index, filter, bias);
    return {file_.add(std::move(filter)), file_.add(std::move(bias))};
  }

  /// Gives them the values of layer `index`.
  void fill(int index, TfLiteTensor& filter, TfLiteTensor& bias) const {
    const Layer& layer = graph_[index];
    const auto values_of = [&](const char* part) { return network_.weights.at(layer.name + part); };
    const bool depthwise = layer.kind == LayerKind::depthwise;
    const Tensor stored = values_of(".weight").reshape(
        {layer.shape.channels, depthwise ? 1 : filter.shape[3], layer.window.taps()});
    const Tensor moved = (depthwise ? stored.transpose(0, 2) : stored.transpose(1, 2)).clone();
    const std::span<float> weights = moved.values();
    if (!graph_.is_int8()) {
      const std::span<float> biases = values_of(".bias").values();
      filter.data = bytes_of(std::vector(weights.begin(), weights.end()));
      bias.data = bytes_of(std::vector(biases.begin(), biases.end()));
      return;
    }
    filter.data = bytes_of(std::vector<std::int8_t>(weights.begin(), weights.end()));
    std::ranges::copy(values_of(".scale").values(), filter.scales.begin());
    const float input_scale = graph_[layer.inputs[0]].quantisation.scale;
    std::ranges::transform(filter.scales, bias.scales.begin(),
                           [=](float scale) { return scale * input_scale; });
    for (const IntegerChannel& channel : integer_channels(network_, index))
      bias.data += bytes_of(std::vector{channel.bias});
  }

  /// The input `x` of a layer with its padding written out, for a window that is then VALID.
  int padded(const Layer& layer, int x) {
    const Layer& source = graph_[layer.inputs[0]];
    const kernels::Geometry geometry = layer.window.over(source.shape);
    const ExplicitPadding down(geometry.rows), across(geometry.columns);
    const MapShape shape{source.shape.height + down.before + down.after,
                         source.shape.width + across.before + across.after, source.shape.channels};
    if (shape == source.shape) return x;
    const int sides = integers({4, 2}, {0, 0, down.before, down.after, across.before, across.after, 0, 0});
    if (layer.kind != LayerKind::max_pool)
      return file_.apply(op::pad, {x, sides}, like(shape, source.quantisation));
    const int lowest = scalar(std::numeric_limits<float>::lowest(), -128, source.quantisation);
    return file_.apply(op::pad_with_value, {x, sides, lowest}, like(shape, source.quantisation));
  }

  /// The pixels of `x` from `corner` on.
  int cropped(int x, Extent corner, Extent size) {
    TfLiteTensor part = file_[x];
    part.shape = {1, size.rows, size.columns, part.shape[3]};
    return file_.apply(
        op::slice, {x, integers({4}, {0, corner.rows, corner.columns, 0}), integers({4}, part.shape)}, part);
  }

  /// The options that pools and convolutions start with.
  static std::vector<TfLiteOption> sliding(bool same_padding, Extent stride) {
    return {byte(!same_padding), word(stride.columns), word(stride.rows)};
  }

  int pool(const TfLiteOperation& operation, int x, bool same_padding, Extent size, Extent stride,
           const TfLiteTensor& output) {
    std::vector<TfLiteOption> options = sliding(same_padding, stride);
    options.insert(options.end(), {word(size.columns), word(size.rows)});
    return file_.apply(operation, {x}, output, options);
  }

  /// An average would count padding that is written out. So this takes it at every pixel with SAME padding,
  /// and then picks the pixels that are wanted.
  int symmetric_average(const Layer& layer, int x) {
    const Window& window = layer.window;
    const Extent corner{(window.size.rows - 1) / 2 - window.border.rows,
                        (window.size.columns - 1) / 2 - window.border.columns};
    if (corner.rows < 0 || corner.columns < 0)
      fail<InputError>(
          "tflite cannot hold an average pool of even size that is padded by half its size; choose onnx or "
          "c");
    const MapShape& input = graph_.input_shape(layer);
    x = pool(op::average_pool, x, true, window.size, {}, like(input, layer.quantisation));
    const Extent size{(layer.shape.height - 1) * window.stride.rows + 1,
                      (layer.shape.width - 1) * window.stride.columns + 1};
    if (size != Extent{input.height, input.width}) x = cropped(x, corner, size);
    return window.stride == Extent{} ? x : pool(op::max_pool, x, false, {}, window.stride, like(layer));
  }

  /// A convolution or a pool. TFLite's padding is SAME or VALID; any other is written out first.
  int windowed(int index, int x) {
    const Layer& layer = graph_[index];
    const Window& window = layer.window;
    const MapShape& input = graph_.input_shape(layer);
    const kernels::Geometry geometry = window.over(input);
    bool same_padding = false;
    switch (window.padding) {
      case Padding::same: same_padding = true; break;
      case Padding::valid: break;
      case Padding::shifted:
        x = cropped(padded(layer, x),
                    {ExplicitPadding(geometry.rows).skip, ExplicitPadding(geometry.columns).skip},
                    {span(geometry.rows, geometry.rows.out), span(geometry.columns, geometry.columns.out)});
        break;
      case Padding::symmetric:
        same_padding = falls_as_same(window, input);
        if (same_padding) break;
        if (layer.kind == LayerKind::average_pool) return symmetric_average(layer, x);
        x = padded(layer, x);
        break;
    }
    if (!layer.has_weights()) {
      return pool(layer.kind == LayerKind::max_pool ? op::max_pool : op::average_pool, x, same_padding,
                  window.size, window.stride, like(layer));
    }
    std::vector<TfLiteOption> options = sliding(same_padding, window.stride);
    const bool depthwise = layer.kind == LayerKind::depthwise;
    if (depthwise) options.push_back(word(1));
    options.insert(options.end(),
                   {option(fused_activation(index)), word(window.dilation), word(window.dilation)});
    const std::vector<int> weights = constants(index);
    return file_.apply(depthwise ? op::depthwise : op::convolution, {x, weights[0], weights[1]}, like(layer),
                       options);
  }

  /// nn/runtime/integer_activations.cpp follows the same operations, to give the same bytes.
  int activation(const Layer& layer, int x) {
    if (fused_activation(layer.inputs[0]) != FusedActivation::none) return x;
    const auto logistic = [&] {
      return file_.apply(op::logistic, {x}, like(layer.shape, sigmoid_quantisation));
    };
    const auto in_own_scale = [&](int y) {
      return graph_.is_int8() ? file_.apply(op::quantise, {y}, like(layer)) : y;
    };
    switch (layer.activation) {
      case Activation::none: break;
      case Activation::relu: return file_.apply(op::relu, {x}, like(layer));
      case Activation::sigmoid: return in_own_scale(logistic());
      case Activation::tanh:
        return in_own_scale(file_.apply(op::tanh, {x}, like(layer.shape, tanh_quantisation)));
      case Activation::swish: return file_.apply(op::multiply, {x, logistic()}, like(layer));
      case Activation::hard_sigmoid: {  // relu6(x + 3) / 6
        const int clipped = file_.apply(op::add, {x, scalar(3)}, like(layer.shape, zero_to(6)),
                                        {option(FusedActivation::relu6)});
        return file_.apply(op::multiply, {clipped, scalar(1.0F / 6)}, like(layer));
      }
      case Activation::relu6: return file_.apply(op::relu6, {x}, like(layer));
      case Activation::hard_swish: {
        const Quantisation allowed =
            hard_swish_quantisation(graph_[layer.inputs[0]].quantisation, layer.quantisation);
        const int y = file_.apply(op::hard_swish, {x}, like(layer.shape, allowed));
        return allowed == layer.quantisation ? y : in_own_scale(y);
      }
    }
    return in_own_scale(x);
  }

  int concatenation(const Layer& layer, std::vector<int> parts) {
    while (parts.size() > 1) {
      const auto end = parts.begin() + static_cast<Index>(std::min(parts.size(), max_concatenated));
      MapShape shape{layer.shape.height, layer.shape.width, 0};
      for (auto part = parts.begin(); part != end; ++part) shape.channels += file_[*part].shape[3];
      parts[0] =
          file_.apply(op::concatenation, {parts.begin(), end}, like(shape, layer.quantisation), {word(3)});
      parts.erase(parts.begin() + 1, end);
    }
    return parts[0];
  }

  int translate(int index) {
    const Layer& layer = graph_[index];
    std::vector<int> in;
    for (const int source : layer.inputs) in.push_back(values_[source]);
    switch (layer.kind) {
      case LayerKind::convolution:
      case LayerKind::depthwise:
      case LayerKind::linear:
      case LayerKind::max_pool:
      case LayerKind::average_pool: return windowed(index, in[0]);
      case LayerKind::activation: return activation(layer, in[0]);
      case LayerKind::global_average:
        return file_.apply(op::mean, {in[0], integers({2}, {1, 2})}, like(layer), {byte(1)});
      case LayerKind::add: return file_.apply(op::add, in, like(layer), {option(fused_activation(index))});
      case LayerKind::flatten:
        return file_.apply(op::reshape, {in[0], integers({4}, like(layer).shape)}, like(layer));
      case LayerKind::concatenate: return concatenation(layer, in);
      case LayerKind::scale: return file_.apply(op::multiply, {in[0], scalar(layer.factor)}, like(layer));
      case LayerKind::multiply: return file_.apply(op::multiply, in, like(layer));
      case LayerKind::input:
      case LayerKind::batch_norm:
      case LayerKind::drop_path:
      case LayerKind::dropout:
      case LayerKind::embedding:
      case LayerKind::highway:
      case LayerKind::lstm:
      case LayerKind::lstm_memory: break;
    }
    fail<InputError>("tflite cannot hold a layer of kind ", name_of(layer.kind));
  }

  const Network& network_;
  const Graph& graph_;
  std::vector<std::vector<int>> readers_;
  TfLiteFile file_;
  std::vector<int> values_;  // tensors, by layer
  int output_ = 0;
};

void require_pictures(const Graph& graph) {
  if (graph.task().text || !graph.states().empty())
    fail<InputError>("tflite cannot hold a recurrent model; choose onnx or c");
}

}  // namespace

TfLite to_tflite(const Model& model, Ends ends) {
  require_pictures(model.graph);
  if (count(model.graph).weight_bytes > 2'000'000'000)
    fail<InputError>("tflite cannot hold more than 2 GB of weights");
  const Network network =
      ends == Ends::bare ? simplify(model.graph, model.weights) : with_normalisation(model);
  return TfliteTranslation(network, ends).write(export_metadata(model));
}

TfLiteCosts tflite_costs(const Graph& graph, std::int64_t text_bytes) {
  require_pictures(graph);
  const Network network{with_normalisation(simplify(graph))};
  if (const std::optional<FrontEnd>& front_end = graph[0].framing.front_end)
    text_bytes += std::ssize(to_text(front_end_recipe(*front_end)));
  return TfliteTranslation(network, Ends::whole).costs(metadata_bytes_without_labels + text_bytes);
}

std::string to_c_array(const TfLite& model) {
  std::string text =
      "/* A TFLite model from snug. Its metadata, under \"snug\", has its input size, resize rule and "
      "labels.\n * Operations:";
  for (const std::string& operation : model.operations) text += " " + operation;
  const auto [promised, with_cmsis_nn] = model.arena;
  text += fmt::format(
      " */\n#ifndef MODEL_TFLITE_H\n#define MODEL_TFLITE_H\n\n#define MODEL_TFLITE_ARENA_BYTES {}\n"
      "/* That is enough for TFLite Micro with its reference kernels",
      promised);
  text += with_cmsis_nn == promised ? ", and with CMSIS-NN on a Cortex-M4, M7 or M33. */\n"
                                    : fmt::format(
                                          ". CMSIS-NN on a Cortex-M4, M7 or M33 needs more: */\n"
                                          "#define MODEL_TFLITE_ARENA_BYTES_CMSIS_NN {}\n",
                                          with_cmsis_nn);
  text += fmt::format(
      "\nstatic const unsigned int model_tflite_length = {};\n"
      "static const unsigned char model_tflite[] __attribute__((aligned(16))) = {{",
      model.bytes.size());
  for (std::size_t i = 0; const unsigned char value : model.bytes)
    text += (i++ % 24 == 0 ? "\n  " : "") + std::to_string(value) + ',';
  return text + "\n};\n\n#endif\n";
}

}  // namespace snug
