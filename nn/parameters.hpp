#pragma once

#include <map>
#include <set>
#include <string>

#include <snug/autograd/variable.hpp>
#include <snug/nn/graph/graph.hpp>
#include <snug/nn/io/safetensors.hpp>

namespace snug {

class State;

/// How a graph's parameters are initialised. Batch norm's gains and variances start as the graph says.
enum class Start {
  random,  // weights uniform within 1 / sqrt(fan-in), biases zero
  /// Dirac initialisation: convolutions after the stem pass their input on, and biases keep most of it above
  /// ReLU's zero. A channel then means the same on every path of a supernet, which lets shared weights learn
  /// many times faster, and an operation that has hardly been sampled does no harm.
  identity,
};

/// Parameters by name. Sharing weights between networks means nothing more than asking for the same name.
class ParameterStore {
 public:
  explicit ParameterStore(Random random, Start start = Start::random) : random_(random), start_(start) {}
  /// Starts from `values`, and shares their memory.
  explicit ParameterStore(const NamedTensors& values);

  /// Makes the parameter on first use, from a random stream of its own name. Copy the result to keep it
  /// past a request for another width.
  const Variable& get(const ParameterSpec& spec);
  /// The parameter `name`, which starts uniform within `bound`.
  const Variable& get(const std::string& name, const Shape& shape, float bound);
  /// Lists a variable that is owned elsewhere, such as a module's, under `name`. See `is_unnormalised`.
  void insert(const std::string& name, const Variable& parameter, bool unnormalised = false);

  /// Gives a supernet's parameters their full shapes in advance. A narrower layer of the same name then gets
  /// a view of the leading channels and of the kernel's centre.
  void reserve(const Graph& graph);
  /// A parameter's shape at its full width, of which a narrower layer views a part.
  const Shape& whole_shape(const std::string& name) const;

  /// Every parameter, at the width that was last asked for. Where several widths of one have gradients, as
  /// under the sandwich rule (Yu and Huang 2019), it is the part that covers them all, with the sum of their
  /// gradients.
  const std::map<std::string, Variable>& all() const;

  /// Notes which of `graph`'s convolutions no batch norm follows. `forward` calls it.
  void note_normalisation(const Graph& graph);
  /// Whether no batch norm hides this weight's scale from the output. Muon leaves such weights to SGD.
  bool is_unnormalised(const std::string& name) const { return unnormalised_.contains(name); }

  /// The values that `graph` uses.
  NamedTensors values_for(const Graph& graph);
  /// Adds the gradients of `other`, a store that was made from `values_for`.
  void add_gradients(const ParameterStore& other) const;
  /// The value of every parameter, at its full width.
  NamedTensors full_width_values() const;
  /// Takes over the values that another store's `full_width_values` gave, and shares their memory.
  void adopt(const NamedTensors& full_width_values);
  /// Goes back to what `full_width_values` gave, and forgets the parameters made since. Variables stay valid.
  void restore(const NamedTensors& full_width_values);
  void keep(const State& state);

 private:
  Tensor initial_value(const ParameterSpec& spec) const;
  template <class Make>
  const Variable& find_or_make(const std::string& name, const Shape& shape, const Make& make);

  /// Makes a leaf of `shape` the parameter `name`, and keeps the one before it for as long as it matters.
  const Variable& change_width(const std::string& name, const Shape& shape) const;
  void gather_gradients(const std::string& name) const;

  // Mutable, since `all` gathers the gradients that a backward pass has left in other widths.
  mutable std::map<std::string, Variable> parameters_;
  mutable std::map<std::string, std::vector<Variable>> other_widths_;
  std::set<std::string> unnormalised_;
  std::map<std::string, Tensor> full_width_;
  std::map<std::string, Shape> reserved_;
  Random random_{0};
  Start start_ = Start::random;
};

/// The view of `whole` that a parameter of `shape` shares.
Tensor shared_part(Tensor whole, const Shape& shape);

}  // namespace snug
