#include <algorithm>
#include <regex>

#include <snug/nn/graph/builder.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json_field.hpp>
#include <snug/nn/pretrained/timm.hpp>

namespace snug {
namespace {

constexpr int imagenet_side = 224;
constexpr float max_pixel = 255;

/// What the tensors do not say about a family of MobileNets.
struct MobileFamily {
  const char* pattern;       // of its architectures' names
  std::vector<int> strides;  // of each stage's first block
  Activation activation;
  int relu_stages = 0;            // the first stages, which have ReLU in its place
  bool pools_before_head = true;  // so that the last 1x1 layer sees one pixel
  bool plain_separable =
      false;  // a separable block ends in an activation and has no shortcut, as in MobileNetV1
};

const std::vector<MobileFamily>& mobile_families() {
  static const std::vector<MobileFamily> families{{.pattern = R"(mobilenetv2_\d+d?)",
                                                   .strides = {1, 2, 2, 2, 1, 2, 1},
                                                   .activation = Activation::relu6,
                                                   .pools_before_head = false},
                                                  {.pattern = R"(mobilenetv3_small_\d+)",
                                                   .strides = {2, 2, 2, 1, 2, 1},
                                                   .activation = Activation::hard_swish,
                                                   .relu_stages = 2},
                                                  {.pattern = R"(mobilenetv3_large_\d+)",
                                                   .strides = {1, 2, 2, 2, 1, 2, 1},
                                                   .activation = Activation::hard_swish,
                                                   .relu_stages = 3},
                                                  {.pattern = R"(mobilenetv4_conv_small(_\d+)?)",
                                                   .strides = {2, 2, 2, 2, 1},
                                                   .activation = Activation::relu},
                                                  {.pattern = R"(lcnet_\d+)",
                                                   .strides = {1, 2, 2, 2, 1, 2},
                                                   .activation = Activation::hard_swish,
                                                   .plain_separable = true}};
  return families;
}

/// Builds a graph, and moves each tensor that it uses into the model's weights.
class TimmReader {
 public:
  explicit TimmReader(NamedTensors tensors) : tensors_(std::move(tensors)) {}

  Model mobilenet(const MobileFamily& family) {
    int x = unit(input(), "conv_stem", "bn1", family.activation, 2);
    for (int stage = 0; stage < std::ssize(family.strides); ++stage) {
      const Activation activation = stage < family.relu_stages ? Activation::relu : family.activation;
      for (int index = 0; has(block_name("blocks.", stage, index)); ++index)
        x = mobile_block(x, block_name("blocks.", stage, index), index == 0 ? family.strides[stage] : 1,
                         activation, family);
    }
    if (!family.pools_before_head)
      return classifier(net_.global_average(unit(x, "conv_head", "bn2", family.activation)), "classifier");
    x = convolution(net_.global_average(x), "conv_head");
    if (has("norm_head.")) x = batch_norm(x, "norm_head");
    return classifier(net_.activation(x, family.activation), "classifier");
  }

  /// He et al. (2016), with two 3x3 layers in a block.
  Model resnet() {
    constexpr int stages = 4;
    int x = net_.max_pool(unit(input(), "conv1", "bn1", Activation::relu, 2), Window::padded(3, 2, 1));
    for (int stage = 1; stage <= stages; ++stage) {
      for (int index = 0; has(block_name("layer", stage, index)); ++index) {
        const std::string at = block_name("layer", stage, index);
        const int stride = stage > 1 && index == 0 ? 2 : 1;
        const int hidden = unit(x, at + "conv1", at + "bn1", Activation::relu, stride);
        const int branch = unit(hidden, at + "conv2", at + "bn2", Activation::none);
        if (has(at + "downsample."))
          x = unit(x, at + "downsample.0", at + "downsample.1", Activation::none, stride);
        x = net_.relu(net_.add(x, branch));
      }
    }
    return classifier(net_.global_average(x), "fc");
  }

 private:
  static std::string block_name(const char* prefix, int stage, int index) {
    return prefix + std::to_string(stage) + "." + std::to_string(index) + ".";
  }

  bool has(const std::string& prefix) const {
    const auto next = tensors_.lower_bound(prefix);
    return next != tensors_.end() && next->first.starts_with(prefix);
  }

  Tensor take(const std::string& name, const std::string& new_name) {
    const auto entry = tensors_.extract(name);
    if (!entry) fail<InputError>("the tensor '", name, "' is missing");
    return weights_[new_name] = entry.mapped();
  }

  int input() { return net_.input({imagenet_side, imagenet_side, 3}); }

  /// Dense or depthwise, as the weights' shape says. PyTorch pads both sides by half of the kernel.
  int convolution(int x, const std::string& name, int stride = 1) {
    const Tensor weight = take(name + ".weight", name + ".weight");
    if (weight.shape().rank() != 4)
      fail<InputError>("'", name, "' is no convolution: its shape is ", weight.shape());
    const Window window = Window::padded(weight.size(2), stride, weight.size(2) / 2);
    if (weight.size(1) == 1) return net_.depthwise(x, name, window);
    const bool has_bias = has(name + ".bias");
    if (has_bias) take(name + ".bias", name + ".bias");
    return net_.convolution(x, name, weight.size(0), window, {}, has_bias);
  }

  int batch_norm(int x, const std::string& name) {
    take(name + ".weight", name + ".gain");
    take(name + ".bias", name + ".bias");
    take(name + ".running_mean", name + ".mean");
    take(name + ".running_var", name + ".variance");
    return net_.batch_norm(x, name);
  }

  /// A convolution, its batch norm and an activation.
  int unit(int x, const std::string& name, const std::string& norm, Activation activation, int stride = 1) {
    x = batch_norm(convolution(x, name, stride), norm);
    return activation == Activation::none ? x : net_.activation(x, activation);
  }

  /// Hu et al. (2018), if the block has it: each channel is scaled by a gate that sees the means of all.
  int squeeze_and_excite(int x, const std::string& at) {
    if (!has(at + "se.")) return x;
    const int squeezed = net_.relu(convolution(net_.global_average(x), at + "se.conv_reduce"));
    return net_.multiply(
        x, net_.activation(convolution(squeezed, at + "se.conv_expand"), Activation::hard_sigmoid));
  }

  /// Sandler et al. (2018): expand, filter depthwise, project.
  int inverted_residual(int x, const std::string& at, int stride, Activation activation) {
    x = unit(x, at + "conv_pw", at + "bn1", activation);
    x = unit(x, at + "conv_dw", at + "bn2", activation, stride);
    return unit(squeeze_and_excite(x, at), at + "conv_pwl", at + "bn3", Activation::none);
  }

  /// MobileNetV4's (Qin et al. 2024): the same, with a depthwise layer before the expansion, after it, both
  /// or neither.
  int universal_inverted_bottleneck(int x, const std::string& at, int stride, Activation activation) {
    const auto part = [&](const std::string& name, Activation after, int own_stride = 1) {
      if (has(at + name + ".")) x = unit(x, at + name + ".conv", at + name + ".bn", after, own_stride);
    };
    part("dw_start", Activation::none, has(at + "dw_mid.") ? 1 : stride);
    part("pw_exp", activation);
    part("dw_mid", activation, stride);
    part("pw_proj", Activation::none);
    return x;
  }

  int separable(int x, const std::string& at, int stride, Activation activation, Activation last) {
    x = unit(x, at + "conv_dw", at + "bn1", activation, stride);
    return unit(squeeze_and_excite(x, at), at + "conv_pw", at + "bn2", last);
  }

  int mobile_block(int x, const std::string& at, int stride, Activation activation,
                   const MobileFamily& family) {
    if (has(at + "conv.")) return unit(x, at + "conv", at + "bn1", activation, stride);
    if (family.plain_separable) return separable(x, at, stride, activation, activation);
    const int branch = has(at + "pw_exp.")     ? universal_inverted_bottleneck(x, at, stride, activation)
                       : has(at + "conv_pwl.") ? inverted_residual(x, at, stride, activation)
                                               : separable(x, at, stride, activation, Activation::none);
    return stride == 1 && net_.shape(branch) == net_.shape(x) ? net_.add(x, branch) : branch;
  }

  Model classifier(int features, const std::string& name) {
    take(name + ".weight", name + ".weight");
    const auto classes = static_cast<int>(take(name + ".bias", name + ".bias").count());
    net_.graph.add_output(net_.linear(features, name, classes));
    if (!tensors_.empty())
      fail<InputError>("the tensor '", tensors_.begin()->first, "' has no place in this family");
    Model model{.graph = net_.graph,
                .weights = weights_,
                .normalisation = {{0.485F * max_pixel, 0.456F * max_pixel, 0.406F * max_pixel},
                                  {0.229F * max_pixel, 0.224F * max_pixel, 0.225F * max_pixel}}};
    for (int label = 0; label < classes; ++label) model.labels.push_back(std::to_string(label));
    validate(model);
    return model;
  }

  NamedTensors tensors_;  // those not used yet
  NamedTensors weights_;
  GraphBuilder net_;
};

std::vector<float> in_pixels(const JsonField& shares) {
  std::vector<float> values;
  for (const JsonField& share : shares.items(3, 3))
    values.push_back(max_pixel * static_cast<float>(share.number()));
  return values;
}

}  // namespace

Model timm_model(const std::string& architecture, NamedTensors tensors) {
  constexpr std::size_t longest_name = 100;
  const auto is = [&](const char* pattern) {
    return architecture.size() <= longest_name && std::regex_match(architecture, std::regex(pattern));
  };
  TimmReader reader(std::move(tensors));
  if (is("resnet(18|34)")) return reader.resnet();
  for (const MobileFamily& family : mobile_families()) {
    if (is(family.pattern)) return reader.mobilenet(family);
  }
  fail<InputError>(
      "snug does not know the architecture '", architecture,
      "'. It reads mobilenetv2, mobilenetv3_small and _large, mobilenetv4_conv_small, lcnet, resnet18 and "
      "resnet34; for another, try 'snug import' on its ONNX file");
}

bool is_timm_folder(const std::filesystem::path& folder) {
  std::error_code absent;
  return exists(folder / "config.json", absent) && exists(folder / "model.safetensors", absent);
}

Model load_timm_folder(const std::filesystem::path& folder) {
  const auto [architecture, normalisation,
              licence] = parse_file(folder / "config.json", [](const std::string& text) {
    const Json json = parse_json(text);
    const JsonField config(json), settings = config["pretrained_cfg"];
    return std::tuple(
        config["architecture"].text(), Normalisation{in_pixels(settings["mean"]), in_pixels(settings["std"])},
        settings.has("license") && settings["license"].json().is_string() ? settings["license"].text()
                                                                          : "see its licence");
  });
  Model model = parse_file(
      folder / "model.safetensors",
      [name = architecture](const std::string& bytes) {
        return timm_model(name, from_safetensors(bytes).tensors);
      },
      largest_data_file);
  model.normalisation = normalisation;
  model.credit =
      "timm's " + architecture + " (" + licence + "), whose training data may have terms of its own";
  validate(model);
  return model;
}

}  // namespace snug
