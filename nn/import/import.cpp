// The two ends of an imported network: how it gets a picture, and what its output means.
#include <algorithm>
#include <cmath>

#include <snug/nn/import/import.hpp>
#include <snug/nn/import/tidy.hpp>
#include <snug/nn/import/translate.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json_field.hpp>

namespace snug {
namespace {

using onnx::Port;
using onnx::require;
using onnx::Value;

constexpr float white = 255;

/// What `export_metadata` wrote, in one of snug's own exports.
struct OwnMetadata {
  bool is_present = false;
  Framing framing{Frame::squash};
  std::vector<std::string> labels;
  std::string credit;
};

OwnMetadata read_metadata(const onnx::File& file) {
  if (!file.metadata.contains("snug")) return {};
  const Json json = parse_json(file.metadata.at("snug"));
  const JsonField field(json, "snug");
  require(!field.has("tokens"), "it is a language model; snug imports picture classifiers");
  OwnMetadata own{.is_present = true, .credit = field.has("credit") ? field["credit"].text() : ""};
  own.framing.frame =
      static_cast<Frame>(field["resize"].one_of({resize_rule_names.begin(), resize_rule_names.end()}));
  if (field.has("range")) {
    const std::vector<JsonField> ends = field["range"].items(2, 2);
    const int highest = ValueRange{}.high, low = ends[0].whole_number(0, highest - 1);
    own.framing.range = {low, ends[1].whole_number(low + 1, highest)};
  }
  for (const JsonField& label : field["labels"].items()) own.labels.push_back(label.text());
  return own;
}

bool could_be_colours(int size) { return size == 1 || size == 3; }

/// Whether an input of four axes is NHWC. If its sizes allow either layout, NHWC is transposed first.
bool has_channels_last(const onnx::File& file) {
  const std::vector<int>& sizes = file.inputs[0].sizes;
  return could_be_colours(sizes[3]) &&
         (!could_be_colours(sizes[1]) || file.nodes[0].operation == "Transpose");
}

/// The height or the width, from the file and from the user. Either may be `Port::symbolic`.
int side(int in_file, int wanted) {
  require(in_file != Port::symbolic || wanted != Port::symbolic,
          "its input's size is symbolic; give --resolution");
  return in_file == Port::symbolic ? wanted : in_file;
}

/// Appends the input layer. Keras may leave out the channel axis of grey pictures.
Value append_input(const onnx::File& file, const ImportSettings& settings, const Framing& framing,
                   onnx::NetworkBuilder& net) {
  constexpr int max_batch = 1 << 16, max_values = 1 << 30;
  std::vector<int> sizes = file.inputs[0].sizes;
  require(sizes.size() == 3 || sizes.size() == 4, "its input has ", sizes.size(),
          " axes; a batch of pictures has 4");
  const bool channels_last = sizes.size() == 3 || has_channels_last(file);
  const int channels = sizes.size() == 3 ? 1 : sizes[channels_last ? 3 : 1], row_axis = channels_last ? 1 : 2;
  require(could_be_colours(channels), "its input must have 1 or 3 channels, as NCHW or NHWC");
  const int height = sizes[row_axis] = side(sizes[row_axis], settings.height);
  const int width = sizes[row_axis + 1] =
      side(sizes[row_axis + 1], settings.width > 0 ? settings.width : settings.height);
  require(
      (settings.height == 0 || settings.height == height) && (settings.width == 0 || settings.width == width),
      "its input is fixed at ", width, "x", height, ", so leave out --resolution");
  sizes[0] = std::max(sizes[0], 1);
  const int layer = net.append(
      {.kind = LayerKind::input, .name = "input", .shape = {height, width, channels}, .framing = framing});
  const Value input = net.view({.shape = onnx::shape_from(sizes), .channels_last = channels_last}, layer);
  require(sizes[0] <= max_batch && input.shape.count() <= max_values, "its batch of ", sizes[0],
          " is too large");
  return input;
}

/// `given`, on the scale of 0 to 255 and for each channel.
std::vector<float> per_channel(std::vector<float> given, float otherwise, int channels, const char* option) {
  require(given.size() <= 1 || std::ssize(given) == channels, option, " has ", given.size(),
          " numbers, but the input has ", channels, channels == 1 ? " channel" : " channels");
  const float first = given.empty() ? otherwise : given[0];
  given.resize(channels, first);
  for (float& number : given) {
    number *= white;
    require(std::isfinite(number), option, " is out of range");
  }
  return given;
}

Normalisation normalisation_for(const ImportSettings& settings, int channels, bool takes_raw_pixels) {
  if (!takes_raw_pixels)
    return {per_channel(settings.mean, 0, channels, "--mean"),
            per_channel(settings.deviation, 1, channels, "--deviation")};
  require(settings.mean.empty() && settings.deviation.empty(),
          "it takes pixels from 0 to 255 and normalises them itself, so leave out --mean and --deviation");
  return {std::vector<float>(channels, 0), std::vector<float>(channels, 1)};
}

/// The layer that gives the logits: the output's, or the one before a final sigmoid.
int logits_of(const Value& output, const Graph& graph) {
  require(output.is_vector() && output.flattened_from == MapShape{} && output.pads == onnx::Pads{},
          "its output ", output.shape, " is not one score for each class");
  const Layer& last = graph[output.layer];
  return last.activation == Activation::sigmoid && !output.after_softmax ? last.inputs[0] : output.layer;
}

/// A binary classifier has one logit z. The softmax of (0, z) is its (1 - sigmoid(z), sigmoid(z)).
void add_negative_class(Model& model) {
  const int output = model.graph.outputs()[0];
  const Layer head = model.graph[output];
  require(head.kind == LayerKind::linear, "a network with one output must end in a linear layer");
  for (const ParameterSpec& spec : model.graph.parameters(head)) {
    const Tensor both = Tensor::zeros(spec.shape.with(0, 2));
    both.narrow(0, 1, 1).assign(model.weights.at(spec.name));
    model.weights[spec.name] = both;
  }
  model.graph = model.graph.edited([&](int index, Layer& layer) {
    if (index == output) layer.shape.channels = 2;
  });
}

Model to_model(const onnx::File& file, const ImportSettings& settings) {
  OwnMetadata own = read_metadata(file);
  require_known_operations(file);
  require(file.inputs.size() == 1 && file.outputs.size() == 1,
          "a classifier has one input and one output; this has ", file.inputs.size(), " and ",
          file.outputs.size());
  own.framing.frame = settings.frame.value_or(own.framing.frame);
  onnx::NetworkBuilder net;
  const Value input = append_input(file, settings, own.framing, net), output = translate(file, input, net);
  const auto& [graph, weights] = net.network();
  Model model = onnx::tidy({.graph = graph,
                            .weights = weights,
                            .normalisation = normalisation_for(settings, input.map.channels,
                                                               own.is_present || file.inputs[0].holds_bytes),
                            .labels = settings.labels.empty() ? own.labels : settings.labels,
                            .credit = own.credit},
                           logits_of(output, graph));
  if (output.map.channels == 1 && !output.after_softmax) add_negative_class(model);
  if (model.labels.empty()) {
    for (int label = 0; label < model.graph.task().classes; ++label)
      model.labels.push_back(std::to_string(label));
  }
  validate(model);
  return model;
}

}  // namespace

Model model_from_onnx(std::string_view bytes, const ImportSettings& settings,
                      const std::filesystem::path& folder) {
  try {
    return to_model(onnx::read_onnx(bytes, folder), settings);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    // The message quotes names from the file, which could hold anything.
    constexpr std::size_t max_length = 2000;
    std::string cause = cause_of(error).substr(0, max_length);
    std::ranges::replace_if(
        cause, [](char c) { return c < ' ' || c > '~'; }, '?');
    throw InputError(cause);
  }
}

Model import_onnx(const std::filesystem::path& path, const ImportSettings& settings) {
  return parse_file(
      path,
      [&](const std::string& bytes) {
        return model_from_onnx(bytes, settings, absolute(path).parent_path());
      },
      largest_data_file);
}

}  // namespace snug
