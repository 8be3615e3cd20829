// Appends layers with their weights, and recognises activations that an exporter wrote out as arithmetic.
#pragma once

#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/import/call.hpp>

namespace snug::onnx {

/// Each call takes and returns layer indices. A recognised pattern leaves the layers of its parts unread;
/// `tidy` removes them.
class NetworkBuilder {
 public:
  const Network& network() const { return network_; }
  Index weight_count() const { return weight_count_; }

  /// `parameters` are in the order of `Graph::parameters`. A layer that has any is given a name.
  int append(Layer layer, const std::vector<Tensor>& parameters = {});
  /// The output of `layer`, in the layout of `like`.
  Value view(Value like, int layer) const;

  int activation(int x, Activation kind);
  /// x * scale + shift, with one number or one for each channel, as a depthwise 1x1 layer.
  int affine(int x, const Tensor& scale, const Tensor& shift);
  int affine(int x, float scale, float shift);
  /// Either bound may be infinite. Gives ReLU, ReLU6 or a hard-sigmoid, with affine layers around it if the
  /// bounds are not its own.
  int clip(int x, float low, float high);
  /// `gate` has the shape of `x`, or is a vector. Gives swish for x * sigmoid(x), and hard-swish likewise.
  int multiply(int x, int gate);

 private:
  struct Affine {
    int input;
    float scale = 1, shift = 0;
  };
  struct Clip {
    int input;
    float low, high;
  };
  int append_affine(int x, const Tensor& scale, const Tensor& shift);
  int append_clip(int x, float low, float high);
  /// `x` as one scale and shift of an earlier layer, or else of itself.
  Affine as_affine(int x) const;
  /// x * gate as one activation, if `gate` is a multiple of a sigmoid or hard-sigmoid of `x`.
  std::optional<int> self_gated(int x, int gate);

  Network network_;
  Index weight_count_ = 0;
  std::map<int, Affine> affines_;  // the layers that have one scale and shift for all channels
  std::map<int, Clip> clips_;      // those that end a clip
};

}  // namespace snug::onnx
