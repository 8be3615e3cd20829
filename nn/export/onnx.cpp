// Field numbers are those of onnx.proto, and operations those of opset 13.
#include <protozero/pbf_writer.hpp>

#include <snug/nn/export/explicit_padding.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/runtime/integer.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

using protozero::pbf_writer;
using Names = std::vector<std::string>;
using Numbers = std::vector<std::int64_t>;

enum DataType { float32 = 1, int64 = 7 };

struct Attribute {
  const char* name;
  Numbers values;
  bool single = false;
  std::optional<float> real;  // in place of the values
};

/// Appends the parts of a GraphProto.
class GraphWriter {
 public:
  const std::string& bytes() const { return bytes_; }

  std::string node(const char* operation, const Names& inputs, const std::vector<Attribute>& attributes = {},
                   std::string output = "") {
    if (output.empty()) output = fresh_name();
    pbf_writer message(graph_, 1);
    for (const std::string& input : inputs) message.add_string(1, input);
    message.add_string(2, output);
    message.add_string(4, operation);
    for (const auto& [name, values, single, real] : attributes) {
      pbf_writer attribute(message, 5);
      attribute.add_string(1, name);
      if (real) attribute.add_float(2, *real);
      for (const std::int64_t value : values) attribute.add_int64(single ? 3 : 8, value);
      attribute.add_enum(20, real ? 1 : single ? 2 : 7);  // FLOAT, INT or INTS
    }
    return output;
  }

  std::string constant(const Tensor& tensor) {
    return initialiser(float32, {tensor.shape().begin(), tensor.shape().end()},
                       std::as_bytes(tensor.contiguous().values()));
  }
  std::string constant(const Numbers& numbers) {
    return initialiser(int64, {std::ssize(numbers)}, std::as_bytes(std::span(numbers)));
  }

  std::string input(const std::string& name, const Numbers& shape, DataType type = float32) {
    return port(11, name, shape, type);
  }
  std::string output(const std::string& name, const Numbers& shape) { return port(12, name, shape, float32); }

 private:
  std::string fresh_name() { return "t" + std::to_string(names_++); }

  std::string initialiser(DataType type, const Numbers& shape, std::span<const std::byte> data) {
    std::string name = fresh_name();
    pbf_writer tensor(graph_, 5);
    for (const std::int64_t size : shape) tensor.add_int64(1, size);
    tensor.add_int32(2, type);
    tensor.add_string(8, name);
    tensor.add_bytes(9, reinterpret_cast<const char*>(data.data()), data.size());
    return name;
  }

  std::string port(int field, const std::string& name, const Numbers& shape, DataType element) {
    pbf_writer info(graph_, field);
    info.add_string(1, name);
    pbf_writer type(info, 2), tensor(type, 1);
    tensor.add_int32(1, element);
    pbf_writer dimensions(tensor, 2);
    for (const std::int64_t size : shape) pbf_writer(dimensions, 1).add_int64(1, size);
    return name;
  }

  std::string bytes_;
  pbf_writer graph_{bytes_};
  int names_ = 0;
};

/// Maps are NCHW. In a language model every value is [1, units].
class OnnxTranslation : GraphWriter {
 public:
  OnnxTranslation(const Network& network, bool text, Ends ends)
      : network_(network), text_(text), ends_(ends) {}

  std::string run() {
    const Graph& graph = network_.graph;
    for (const Layer& layer : graph.layers())
      values_.push_back(layer.inputs.empty() ? input(layer) : translate(layer));
    const int last = graph.outputs()[0];
    const Numbers shape{1, graph[last].shape.count()};
    const std::string logits = text_ ? values_[last] : node("Flatten", {values_[last]});
    output(node(ends_ == Ends::whole ? "Softmax" : "Identity", {logits}, {},
                ends_ == Ends::whole ? "probabilities" : "logits"),
           shape);
    for (const auto& [before, after] : graph.states())
      output(node(text_ ? "Identity" : "Flatten", {values_[after]}, {}, "next_" + graph[before].name),
             {1, graph[after].shape.channels});
    return bytes();
  }

 private:
  std::string input(const Layer& layer) {
    const auto [height, width, channels] = layer.shape;
    if (text_)
      return values_.empty() ? GraphWriter::input("word", {1}, int64)
                             : GraphWriter::input(layer.name, {1, channels});
    if (!values_.empty())  // a state
      return node("Reshape",
                  {GraphWriter::input(layer.name, {1, channels}), constant(Numbers{1, channels, 1, 1})});
    if (ends_ == Ends::bare) return GraphWriter::input("image", {1, channels, height, width});
    return node(
        "Transpose",
        {GraphWriter::input(layer.framing.front_end ? "features" : "pixels", {1, height, width, channels})},
        {{"perm", {0, 3, 1, 2}}});
  }

  /// Each once, so that a tied embedding is stored once.
  std::string parameter(const std::string& name, bool as_kernel = false) {
    std::string& known = parameters_[name];
    const Tensor& tensor = network_.weights.at(name);
    if (known.empty())
      known = constant(as_kernel && tensor.shape().rank() == 2
                           ? tensor.reshape({tensor.size(0), tensor.size(1), 1, 1})
                           : tensor);
    return known;
  }

  std::string windowed(const Layer& layer, std::string x) {
    const Window& window = layer.window;
    const kernels::Geometry geometry = window.over(network_.graph.input_shape(layer));
    const ExplicitPadding y(geometry.rows), across(geometry.columns);
    Numbers pads{y.before, across.before, y.after, across.after};
    if (y.skip + across.skip > 0) {
      if (pads != Numbers(4))
        x = node("Pad", {x, constant(Numbers{0, 0, pads[0], pads[1], 0, 0, pads[2], pads[3]})});
      x = node("Slice", {x, constant(Numbers{y.skip, across.skip}), constant(Numbers{1 << 20, 1 << 20}),
                         constant(Numbers{2, 3})});
      pads = Numbers(4);
    }
    std::vector<Attribute> attributes{{"kernel_shape", {window.size.rows, window.size.columns}},
                                      {"strides", {window.stride.rows, window.stride.columns}},
                                      {"pads", pads}};
    if (!layer.has_weights())
      return node(layer.kind == LayerKind::max_pool ? "MaxPool" : "AveragePool", {x}, attributes);
    attributes.push_back({"dilations", {window.dilation, window.dilation}});
    attributes.push_back({"group", {layer.kind == LayerKind::depthwise ? layer.shape.channels : 1}, true});
    return node("Conv", {x, parameter(layer.name + ".weight", true), parameter(layer.name + ".bias")},
                attributes);
  }

  std::string activation(Activation kind, const std::string& x) {
    switch (kind) {
      case Activation::none: break;
      case Activation::relu: return node("Relu", {x});
      case Activation::sigmoid: return node("Sigmoid", {x});
      case Activation::tanh: return node("Tanh", {x});
      case Activation::swish: return node("Mul", {x, node("Sigmoid", {x})});
      case Activation::hard_sigmoid: return node("HardSigmoid", {x}, {{.name = "alpha", .real = 1.0F / 6}});
      case Activation::relu6:
        return node("Clip", {x, constant(Tensor::full({}, 0)), constant(Tensor::full({}, 6))});
      case Activation::hard_swish: return node("Mul", {x, activation(Activation::hard_sigmoid, x)});
    }
    return x;
  }

  std::string translate(const Layer& layer) {
    Names in;
    for (const int source : layer.inputs) in.push_back(values_[source]);
    switch (layer.kind) {
      case LayerKind::linear:
        if (text_)
          return node("Gemm", {in[0], parameter(layer.name + ".weight"), parameter(layer.name + ".bias")},
                      {{"transB", {1}, true}});
        [[fallthrough]];
      case LayerKind::convolution:
      case LayerKind::depthwise:
      case LayerKind::max_pool:
      case LayerKind::average_pool: return windowed(layer, in[0]);
      case LayerKind::activation: return activation(layer.activation, in[0]);
      case LayerKind::global_average: return node("GlobalAveragePool", in);
      case LayerKind::flatten:
        return node("Reshape", {node("Transpose", in, {{"perm", {0, 2, 3, 1}}}),
                                constant(Numbers{1, layer.shape.channels, 1, 1})});
      case LayerKind::add: return node("Add", in);
      case LayerKind::multiply: return node("Mul", in);
      case LayerKind::scale: return node("Mul", {in[0], constant(Tensor::full({1}, layer.factor))});
      case LayerKind::concatenate: return node("Concat", in, {{"axis", {1}, true}});
      case LayerKind::embedding: return node("Gather", {parameter(layer.name + ".weight"), in[0]});
      case LayerKind::input:
      case LayerKind::batch_norm:
      case LayerKind::drop_path:
      case LayerKind::dropout:
      case LayerKind::highway:
      case LayerKind::lstm:
      case LayerKind::lstm_memory: break;  // none is left in a simplified graph
    }
    fail<InputError>("onnx cannot hold a layer of kind ", name_of(layer.kind));
  }

  const Network& network_;
  bool text_;
  Ends ends_;
  Names values_;  // by layer
  std::map<std::string, std::string> parameters_;
};

}  // namespace

std::string to_onnx(const Model& model, Ends ends) {
  if (model.graph.is_quantised())
    fail<InputError>("onnx cannot hold an int8 model; export the float32 one, or choose tflite or c");
  if (count(model.graph).weight_bytes > 2'000'000'000)
    fail<InputError>("onnx cannot hold more than 2 GB of weights");
  const bool text = model.graph.task().text;
  const Network network =
      text || ends == Ends::bare ? simplify(model.graph, model.weights) : with_normalisation(model);
  std::string graph = OnnxTranslation(network, text, ends).run(), file;
  pbf_writer(graph).add_string(2, "snug");

  pbf_writer message(file);
  message.add_int64(1, 7);  // the IR version
  message.add_string(2, "snug");
  message.add_message(7, graph);
  pbf_writer(message, 8).add_int64(2, 13);
  {
    pbf_writer entry(message, 14);
    entry.add_string(1, "snug");
    entry.add_string(2, export_metadata(model));
  }
  return file;
}

}  // namespace snug
