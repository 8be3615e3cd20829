#include <cmath>

#include <snug/nn/runtime/packing.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Output o is scale[o] * (weights . input) + shift[o].
struct Folded {
  Folded(const Graph& graph, const NamedTensors& tensors, const FoldedLayer& folded, int outputs)
      : scale(outputs, 1), shift(outputs, 0) {
    const auto tensor = [&](const ParameterSpec& spec) {
      const auto found = tensors.find(spec.name);
      if (found == tensors.end() || found->second.shape() != spec.shape) {
        fail("runtime: the graph needs a tensor '", spec.name, "' of shape ", spec.shape);
      }
      return found->second.contiguous();
    };
    if (folded.layer < 0) {
      parts.push_back(Tensor::full({outputs, 1}, 1));
    } else {
      for (const ParameterSpec& spec : graph.parameters(graph[folded.layer])) {
        const Tensor values = tensor(spec);
        if (spec.role == Role::weight) parts.push_back(values);
        if (spec.role == Role::bias) shift.assign(values.values().begin(), values.values().end());
      }
    }
    if (folded.norm < 0) return;
    const std::vector<ParameterSpec> norm = graph.parameters(graph[folded.norm]);
    const Tensor gain = tensor(norm[0]), bias = tensor(norm[1]), mean = tensor(norm[2]),
                 variance = tensor(norm[3]);
    for (int o = 0; o < outputs; ++o) {
      scale[o] = gain.data()[o] / std::sqrt(variance.data()[o] + batch_norm_epsilon);
      shift[o] = bias.data()[o] + scale[o] * (shift[o] - mean.data()[o]);
    }
  }

  /// Writes output `o`'s bias and then its weights by tap and input, `pitch` floats apart.
  void write(int o, int taps, int inputs, float* to, Index pitch) const {
    to[0] = shift[o];
    for (int input = 0; const Tensor& part : parts) {
      const float* from = part.data() + Index{o} * part.size(1) * taps;
      for (const int end = input + part.size(1); input < end; ++input) {
        for (int tap = 0; tap < taps; ++tap)
          to[(1 + Index{tap} * inputs + input) * pitch] = scale[o] * *from++;
      }
    }
  }

  std::vector<Tensor> parts;  // the weights, by source
  std::vector<float> scale, shift;
};

}  // namespace

void pack_depthwise(const Graph& graph, const NamedTensors& weights, const PlannedStep& step, int lanes,
                    float* to) {
  const Folded folded(graph, weights, step.depthwise, step.inputs);
  for (int c = 0; c < step.inputs; ++c) {
    folded.write(c, step.taps(), 1, to + Index{c - c % lanes} * (1 + step.taps()) + c % lanes, lanes);
  }
}

void pack_weights(const Graph& graph, const NamedTensors& weights, const PlannedStep& step, int lanes,
                  float* to) {
  const Folded folded(graph, weights, step.weights, step.outputs);
  for (std::size_t strip = 0; strip + 1 < step.strips.size(); ++strip) {
    const int first = step.strips[strip] * lanes, end = step.strips[strip + 1] * lanes;
    for (int o = first; o < std::min(end, step.outputs); ++o) {
      folded.write(o, step.depth() / step.inputs, step.inputs,
                   to + Index{first} * (1 + step.depth()) + o - first, end - first);
    }
  }
}

}  // namespace snug
