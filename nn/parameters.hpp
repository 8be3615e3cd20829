#pragma once

#include <map>
#include <string>

#include <snug/autograd/variable.hpp>
#include <snug/nn/graph/graph.hpp>
#include <snug/nn/graph/safetensors.hpp>

namespace snug {

/// Parameters by name. Sharing weights between networks means nothing more than asking for the same name.
class ParameterStore {
 public:
  explicit ParameterStore(Random random) : random_(random) {}
  /// Starts from `values`, and shares their memory.
  explicit ParameterStore(const NamedTensors& values);

  /// Makes the parameter on first use, from a random stream of its own name. Weights start uniform within
  /// 1 / sqrt(fan-in), gains and variances at one, the rest at zero.
  const Variable& get(const ParameterSpec& spec);
  /// The same for a trainable tensor that starts uniform within `bound`.
  const Variable& get(const std::string& name, const Shape& shape, float bound);

  const std::map<std::string, Variable>& all() const { return parameters_; }
  /// The values that `graph` uses.
  NamedTensors values_for(const Graph& graph);

 private:
  template <class Make>
  const Variable& find_or_make(const std::string& name, const Shape& shape, const Make& make);

  std::map<std::string, Variable> parameters_;
  Random random_{0};
};

}  // namespace snug
