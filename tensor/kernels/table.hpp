// What the kernels offer, and the plain data that they take.
//
// This header is compiled with every instruction set's flags. It must define no function and include no
// library template: the linker keeps any one copy of inline code, perhaps one that this processor lacks.
//
// A "plane" is one channel of one group of samples, [height][width][lanes] (see lane_map.hpp). Pixel counts
// are therefore counts of whole vectors. No kernel reads or writes past the sizes that it is given.
#pragma once

#include <cstddef>

#include <snug/tensor/activation.hpp>

namespace snug::kernels {

using Index = std::ptrdiff_t;

constexpr int max_window = 16;  // taps along one axis

struct Range {
  int begin, end;
};

/// Output i reads inputs `i * stride + tap * dilation - pad`, for each tap below `size`.
struct Axis {
  int in, out, size, stride, dilation, pad;
};

struct Geometry {
  Axis rows, columns;
};

/// The samples that share vectors. Only the last group of a batch can have spare lanes.
struct Group {
  int index, live_lanes;
};

/// One input channel, all groups. Kernels see `activation(scale * values + shift)`, so batch norm and
/// activations cost no pass of their own. Backward kernels write the gradient of `scale * values + shift`.
struct Channel {
  const float* values;  // may be null in a backward kernel that has no use for it
  float scale, shift;
  Activation activation;
  float* gradient;       // null: not wanted
  const float* earlier;  // added to what is written; null, `gradient` itself, or another buffer
};

/// One channel of an output's gradient: `gain * gradient + slope * values + offset`, which is batch norm's
/// backward pass applied on load. Without `values` it is `gain * gradient`.
struct Upstream {
  const float* gradient;
  const float* values;
  float gain, slope, offset;
};

/// Running totals over live lanes: of x and x * x, or of a gradient g and g * (x - mean).
struct Moments {
  double first, second;
};

/// c (+)= a b. The rows of b and c are contiguous; a may have any strides.
struct Product {
  int rows, columns, depth;
  const float* a;
  Index a_row, a_step;
  const float* b;
  Index b_row;
  float* c;
  Index c_row;
  bool accumulate;
};

/// Dense or pointwise with `weights` alone, depthwise with `depthwise` alone, and with both the fused
/// separable unit, where `geometry` is the depthwise stage's.
struct Convolution {
  Geometry geometry;
  int inputs, outputs;
  const Channel* input;
  const float* depthwise;  // [inputs][rows.size][columns.size]
  const float* weights;    // [outputs][inputs][rows.size][columns.size], or [outputs][inputs] if separable
};

enum class Pooling { none, max, average };

/// One operand of a sum of maps.
struct Term {
  Geometry geometry;
  Pooling pooling;
  const float* factors;  // one per sample, in whole groups; null: all ones
};

/// With g = gradient_scale * gradient + decay * weight. SGD: v = beta1 v + g, weight -= rate v, or
/// with Nesterov's momentum rate (g + beta1 v).
/// Adam: weight -= rate m / (sqrt(second_scale v) + epsilon), the bias corrections being the caller's.
struct Update {
  float rate, decay, gradient_scale, beta1, beta2, second_scale, epsilon;
};

/// A map of one input, [height][width][channel], perhaps as some channels of a wider one.
struct Pixels {
  float* data;
  int pitch;    // floats from one pixel to the next
  float floor;  // values are raised to this on their way in or out: 0 for a ReLU, otherwise minus infinity
};

enum class StepKind { pointwise, dense, depthwise, separable, max_pool, average_pool, copy, global_average };

/// One step of inference: output = activation(operation(input) + residual). The output overlaps neither.
struct Step {
  StepKind kind;
  Geometry geometry;
  Geometry staged;  // of a dense step's padded copy of its input
  int inputs, outputs;
  Pixels input, residual, output;  // the residual's data may be null
  Activation activation;           // other than a ReLU
  const float* depthwise;          // [inputs / lanes][bias, then taps][lanes]
  const float* weights;            // per strip, [bias, then taps x inputs][its vectors][lanes]
  const int* strips;               // the vector of outputs at which each strip starts, and the last one's end
};

/// Inference multiplies in tiles of v vectors of outputs, up to `vectors`, by `pixels[v - 1]` pixels.
struct Tiling {
  int lanes, vectors;
  int pixels[4];
};

struct Table {
  const char* name;
  int lanes;
  Tiling tiling;

  /// Writes output `rows`. The caller provides the scratch memory (see nn/runtime/plan.cpp).
  void (*infer)(const Step& step, Range rows, float* scratch);

  void (*product)(const Product& product);

  /// Writes output `rows` of one group; `output` is channel 0 of group 0. Adds to `moments[outputs]` if
  /// given.
  void (*convolve)(const Convolution& layer, Group group, Range rows, float* output, Index channel_stride,
                   Moments* moments);
  /// Writes the gradient of input `channels` for one group and adds to their share of the weight gradients.
  /// The result does not depend on how the channels are split between calls.
  void (*convolve_backward)(const Convolution& layer, Group group, Range channels, const Upstream* upstream,
                            float* depthwise_gradient, float* weight_gradient);

  /// plane (+)= factors * pool(input)
  void (*add_term)(const Term& term, const Channel& input, Group group, float* plane, bool accumulate);
  void (*add_term_backward)(const Term& term, const Channel& input, Group group, const Upstream& upstream);

  /// `means` and `gradient` hold one float per lane.
  void (*plane_mean)(const Channel& input, Group group, int pixels, float* means);
  void (*plane_mean_backward)(const Channel& input, Group group, int pixels, const float* gradient);

  /// Also clears the spare lanes, which keeps them finite through any depth of network.
  void (*add_moments)(float* plane, int pixels, int live_lanes, Moments& moments);
  void (*add_gradient_moments)(const float* gradient, const float* plane, int pixels, float mean,
                               Moments& moments);

  void (*activate)(Activation activation, const float* input, Index count, float* output);
  void (*activate_backward)(Activation activation, const float* input, const float* gradient, Index count,
                            float* input_gradient);

  void (*log_softmax)(const float* logits, int classes, float* output);
  /// One sample's loss against a label smoothed by `smoothing`, and its gradient by the logits.
  float (*cross_entropy)(const float* logits, int classes, int label, float smoothing, float* gradient);

  /// `gates` is [input, forget, candidate, output][units]: sums going in, activated coming out.
  void (*lstm_cell)(float* gates, const float* previous_cell, int units, float* cell, float* hidden);
  /// `cell_gradient` comes in as the new cell's and leaves as the previous cell's.
  void (*lstm_cell_backward)(const float* gates, const float* previous_cell, const float* cell, int units,
                             const float* hidden_gradient, float* cell_gradient, float* gate_gradients);

  float (*sum_of_squares)(const float* values, Index count);
  void (*sgd)(const Update& update, bool nesterov, Index count, const float* gradient, float* weights,
              float* velocity);
  void (*adam)(const Update& update, Index count, const float* gradient, float* weights, float* first,
               float* second);
};

/// This thread's working memory, cache-line aligned, valid until its next call. Kernels never wait for
/// other tasks, so nothing can take it from under them.
float* scratch(Index floats);

}  // namespace snug::kernels
