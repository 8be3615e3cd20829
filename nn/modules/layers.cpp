#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/selection.hpp>
#include <snug/nn/modules/layers.hpp>
#include <snug/tensor/error.hpp>

namespace snug::nn {
namespace {

void require_map(const char* type, const Value& x) {
  if (x.shape().rank() != 4 || x.shape().count() == 0)
    fail(type, ": expected [batch, height, width, channels], got ", x.shape());
}

/// An input that `window` fits without any padding.
MapShape input_under(const Window& window, int channels) {
  return {window.size.rows * window.dilation, window.size.columns * window.dilation, channels};
}

AppendLayer convolution(int in_channels, int out_channels, const Window& window, int groups, bool bias) {
  if (groups != 1 && (groups != in_channels || groups != out_channels)) {
    fail("Conv2d: groups must be 1, or equal to both numbers of channels for a depthwise layer; got ", groups,
         " groups for ", in_channels, " to ", out_channels, " channels");
  }
  return [=](GraphBuilder& net, const LayerSite& at) {
    return net.graph.append({.kind = groups == 1 ? LayerKind::convolution : LayerKind::depthwise,
                             .name = at.name,
                             .inputs = at.inputs,
                             .shape = {1, 1, out_channels},
                             .window = window,
                             .bias = bias});
  };
}

Value max_pool(Value x, const Window& window) {
  return Trace::record(std::move(x), {[&](GraphBuilder& net, const LayerSite& at) {
                         return net.max_pool(at.inputs[0], window);
                       }});
}

}  // namespace

GraphLayer::GraphLayer(const char* type, const MapShape& input, AppendLayer append)
    : type_(type), in_channels_(input.channels), append_(std::move(append)) {
  GraphBuilder net;
  append_(net, {{net.input(input, type)}, type});
  for (const ParameterSpec& spec : net.graph.parameters()) register_as_in_graph(spec);
}

LayerCall GraphLayer::call_on(const Value& x) const {
  const std::string name = path_or(type_);
  if (x.shape().rank() == 0 || x.size(-1) != in_channels_) {
    fail(type_, " '", name, "': expected ", in_channels_, " channels or features along the last axis, got ",
         x.shape(), x.shape().rank() == 4 ? "; maps are [batch, height, width, channels]" : "");
  }
  return {.append = append_, .name = name, .parameters = own_parameters()};
}

Variable GraphLayer::parameter(std::size_t index) const {
  return index < own_parameters().size() ? own_parameters()[index]->variable : Variable();
}

Conv2d::Conv2d(int in_channels, int out_channels, int kernel_size, const Conv2dOptions& options)
    : Conv2d(in_channels, out_channels,
             Window::padded(kernel_size, options.stride, options.padding, options.dilation), options.groups,
             options.bias) {}

Conv2d::Conv2d(int in_channels, int out_channels, const Window& window, int groups, bool bias)
    : GraphLayer("Conv2d", input_under(window, in_channels),
                 convolution(in_channels, out_channels, window, groups, bias)) {}

Value Conv2d::forward(Value x) {
  require_map("Conv2d", x);
  const LayerCall call = call_on(x);
  return Trace::record(std::move(x), call);
}

Linear::Linear(int in_features, int out_features, bool bias)
    : GraphLayer("Linear", {1, 1, in_features}, [=](GraphBuilder& net, const LayerSite& at) {
        return net.graph.append({.kind = LayerKind::linear,
                                 .name = at.name,
                                 .inputs = at.inputs,
                                 .shape = {1, 1, out_features},
                                 .bias = bias});
      }) {}

Value Linear::forward(Value x) {
  const LayerCall call = call_on(x);
  const bool one_vector_per_sample = Trace::can_hold(x) && x.shape().count() == Index{x.size(0)} * x.size(-1);
  if (!one_vector_per_sample) return linear(x, weight(), bias());
  return Trace::record(std::move(x), call);
}

BatchNorm2d::BatchNorm2d(int channels, const BatchNormOptions& options)
    : GraphLayer("BatchNorm2d", {1, 1, channels},
                 [eps = options.eps](GraphBuilder& net, const LayerSite& at) {
                   return net.batch_norm(at.inputs[0], at.name, 1, eps);
                 }),
      momentum_(options.momentum) {
  if (!(momentum_ >= 0 && momentum_ <= 1)) fail("BatchNorm2d: the momentum must be 0 to 1, got ", momentum_);
}

Value BatchNorm2d::forward(Value x) {
  if (!Trace::can_hold(x)) require_map("BatchNorm2d", x);
  LayerCall call = call_on(x);
  call.training = is_training();
  if (is_training()) call.momentum = momentum_;
  return Trace::record(std::move(x), call);
}

MaxPool2d::MaxPool2d(int kernel_size, const PoolOptions& options)
    : window_(Window::padded(kernel_size, options.stride.value_or(kernel_size), options.padding)) {}

Value MaxPool2d::forward(Value x) {
  require_map("MaxPool2d", x);
  return max_pool(std::move(x), window_);
}

AvgPool2d::AvgPool2d(int kernel_size, const PoolOptions& options)
    : window_(Window::padded(kernel_size, options.stride.value_or(kernel_size), options.padding)) {}

Value AvgPool2d::forward(Value x) {
  require_map("AvgPool2d", x);
  return Trace::record(std::move(x), {[this](GraphBuilder& net, const LayerSite& at) {
                         return net.average_pool(at.inputs[0], window_);
                       }});
}

Value GlobalAvgPool2d::forward(Value x) {
  require_map("GlobalAvgPool2d", x);
  return Trace::record(std::move(x), {[](GraphBuilder& net, const LayerSite& at) {
                         return net.global_average(at.inputs[0]);
                       }});
}

// A window has at most `max_window` taps along an axis, so a larger map takes several pools.
Value GlobalMaxPool2d::forward(Value x) {
  require_map("GlobalMaxPool2d", x);
  while (x.size(1) > 1 || x.size(2) > 1) {
    const Extent size{std::min(x.size(1), kernels::max_window), std::min(x.size(2), kernels::max_window)};
    x = max_pool(std::move(x), {.size = size, .stride = size});
  }
  return x;
}

Dropout::Dropout(float probability) : probability_(probability) {
  if (!(probability >= 0 && probability < 1))
    fail("Dropout: the probability must be at least 0 and below 1, got ", probability);
}

Value Dropout::forward(Value x) {
  if (!is_training() || probability_ == 0) return x;
  if (!Trace::can_hold(x)) return dropout(x, probability_, next_random());
  const auto append = [this](GraphBuilder& net, const LayerSite& at) {
    return net.dropout(at.inputs[0], probability_);
  };
  return Trace::record(std::move(x), {.append = append, .training = true});
}

}  // namespace snug::nn
