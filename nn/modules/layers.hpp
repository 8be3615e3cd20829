// The layers of convolutional and fully connected networks, with PyTorch's names and defaults. Feature maps
// are [batch, height, width, channels]. None computes anything itself: each appends the graph's layer to a
// trace.
#pragma once

#include <snug/nn/modules/module.hpp>

namespace snug::nn {

/// A module that is one of the graph's layers with parameters, and has the parameters that the graph names
/// for it.
class GraphLayer : public Module {
 protected:
  /// `input` is any shape that the layer can take; only its channels matter.
  GraphLayer(const char* type, const MapShape& input, AppendLayer append);

  /// This layer on `x`. Throws if `x` has other channels than the layer was made for.
  LayerCall call_on(const Value& x) const;
  /// The parameter at `index` of `Graph::parameters`, or an absent one if there are fewer.
  Variable parameter(std::size_t index) const;

 private:
  const char* type_;
  int in_channels_;
  AppendLayer append_;
};

struct Conv2dOptions {
  int stride = 1;
  int padding = 0;  // zeros on every side
  int dilation = 1;
  int groups = 1;    // 1 for a dense convolution, or the number of channels for a depthwise one
  bool bias = true;  // leave it out before a batch norm, which then fuses with the convolution
};

/// [batch, height, width, in_channels] -> [batch, height', width', out_channels]
class Conv2d : public GraphLayer {
 public:
  Conv2d(int in_channels, int out_channels, int kernel_size, const Conv2dOptions& options = {});
  /// With any window that a graph has, such as an oblong one or one with TensorFlow's "same" padding.
  Conv2d(int in_channels, int out_channels, const Window& window, int groups = 1, bool bias = true);

  /// [out_channels, in_channels / groups, rows, columns], as in PyTorch.
  Variable weight() const { return parameter(0); }
  Variable bias() const { return parameter(1); }
  Value forward(Value x) override;
};

/// x W^T + b over the last axis: [..., in_features] -> [..., out_features].
class Linear : public GraphLayer {
 public:
  Linear(int in_features, int out_features, bool bias = true);

  /// [out_features, in_features], as in PyTorch.
  Variable weight() const { return parameter(0); }
  Variable bias() const { return parameter(1); }
  Value forward(Value x) override;
};

struct BatchNormOptions {
  float eps = 1e-5F;      // added to the variance
  float momentum = 0.1F;  // the batch's share in each update of the running statistics
};

/// gain * (x - mean) / sqrt(variance + eps) + bias for each channel, of a map or of [batch, features]. Its
/// tensors are named "gain", "bias", "mean" and "variance".
class BatchNorm2d : public GraphLayer {
 public:
  explicit BatchNorm2d(int channels, const BatchNormOptions& options = {});
  Value forward(Value x) override;

 private:
  float momentum_;
};

struct PoolOptions {
  std::optional<int> stride;  // the kernel's size by default
  int padding = 0;            // on every side; it counts in neither a maximum nor an average
};

class MaxPool2d : public Module {
 public:
  explicit MaxPool2d(int kernel_size, const PoolOptions& options = {});
  Value forward(Value x) override;

 private:
  Window window_;
};

class AvgPool2d : public Module {
 public:
  explicit AvgPool2d(int kernel_size, const PoolOptions& options = {});
  Value forward(Value x) override;

 private:
  Window window_;
};

/// Each channel's mean, [batch, 1, 1, channels]: PyTorch's AdaptiveAvgPool2d(1).
struct GlobalAvgPool2d : Module {
  Value forward(Value x) override;
};

/// Each channel's maximum, [batch, 1, 1, channels]: PyTorch's AdaptiveMaxPool2d(1).
struct GlobalMaxPool2d : Module {
  Value forward(Value x) override;
};

/// In training, zeroes each element with `probability` and scales the rest up to keep the mean.
class Dropout : public Module {
 public:
  explicit Dropout(float probability = 0.5F);
  Value forward(Value x) override;

 private:
  bool has_state() const override { return true; }

  float probability_;
};

/// [batch, ...] -> [batch, features]
struct Flatten : Module {
  Value forward(Value x) override { return flatten(std::move(x)); }
};

template <Activation Function>
struct ActivationLayer : Module {
  Value forward(Value x) override { return activate(std::move(x), Function); }
};

using Identity = ActivationLayer<Activation::none>;
using ReLU = ActivationLayer<Activation::relu>;
using ReLU6 = ActivationLayer<Activation::relu6>;
using Sigmoid = ActivationLayer<Activation::sigmoid>;
using Tanh = ActivationLayer<Activation::tanh>;
using SiLU = ActivationLayer<Activation::swish>;
using Hardswish = ActivationLayer<Activation::hard_swish>;
using Hardsigmoid = ActivationLayer<Activation::hard_sigmoid>;

}  // namespace snug::nn
