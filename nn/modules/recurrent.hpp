// Modules for sequences, which are [steps, batch, features]. The cells run on the fused kernels of
// autograd/recurrent.hpp, with the parameters that the graph's cells have.
#pragma once

#include <snug/autograd/recurrent.hpp>
#include <snug/nn/modules/module.hpp>

namespace snug::nn {

/// Looks up a vector for each index: [...] -> [..., width].
class Embedding : public Module {
 public:
  Embedding(int entries, int width);

  using Module::operator();
  /// `indices` in row-major order, and their shape, such as [steps, batch].
  Variable operator()(const std::vector<int>& indices, const Shape& shape);
  /// The indices as whole numbers in a tensor.
  Value forward(Value x) override;

  /// [entries, width]
  const Variable& weight() const { return weight_; }

 private:
  Variable weight_;
};

/// What a recurrent module carries from one part of a sequence to the next, each [batch, units]: a highway
/// cell's state, or the hidden state and the cell state of each LSTM layer in turn. Empty stands for zeros.
using RecurrentState = std::vector<Variable>;

/// The state without its history, for truncated backpropagation through time.
RecurrentState detach(RecurrentState state);

struct RecurrentOutput {
  Variable output;       // [steps, batch, units]
  RecurrentState state;  // after the last step
};

/// [steps, batch, inputs] -> [steps, batch, units]
class Recurrent : public Module {
 public:
  using Module::operator();
  /// Goes on from `state`. Called with `x` alone, the module starts from zeros and returns only the output.
  RecurrentOutput operator()(const Variable& x, RecurrentState state);
  Value forward(Value x) override { return (*this)(x, {}).output; }

 protected:
  Recurrent(int inputs, int units, int states) : inputs_(inputs), units_(units), states_(states) {}

  /// Registers the parameters of the graph's `cell`, under `prefix`, and returns them in the graph's order.
  std::vector<Variable> register_cell(Layer cell, const std::string& prefix, int inputs);

 private:
  /// Returns the output, and leaves the last state in `state`.
  virtual Variable run(const Variable& x, RecurrentState& state) const = 0;

  int inputs_, units_, states_;
};

struct LstmOptions {
  int layers = 1;
  float dropout = 0;  // between the layers
};

/// A stack of LSTM layers. Each gate has a weight for the input, one for the hidden state, and one bias: in a
/// single layer "input.forget.weight", "hidden.forget.weight" and "input.forget.bias", and in a stack
/// "0.input..." and so on.
class Lstm : public Recurrent {
 public:
  Lstm(int inputs, int units, const LstmOptions& options = {});

 private:
  Variable run(const Variable& x, RecurrentState& state) const override;

  std::vector<std::vector<Variable>> layers_;
  float dropout_;
};

/// A recurrent highway cell (Zilly et al. 2017), wired as in ENAS and DARTS.
class Highway : public Recurrent {
 public:
  Highway(int inputs, int units, const HighwayCell& cell);
  /// A chain of `depth` nodes with tanh.
  Highway(int inputs, int units, int depth = 1);

 private:
  Variable run(const Variable& x, RecurrentState& state) const override;

  HighwayCell cell_;
  HighwayWeights weights_;
};

/// The network for text that a `Model` can hold: an embedding, one cell, and a decoder that is tied to the
/// embedding. Words of [steps, batch] give the next words' logits, [steps, batch, vocabulary].
class LanguageModel : public Module {
 public:
  /// With an LSTM, or with a highway cell if its wiring is given.
  LanguageModel(int vocabulary, int units, const std::optional<HighwayCell>& highway = {});

  using Module::operator();
  /// Goes on from `state`. The output is the logits.
  RecurrentOutput operator()(const std::vector<int>& words, const Shape& shape, RecurrentState state = {});
  Value forward(Value x) override;

  const Graph& graph() const { return graph_; }

 private:
  Variable decode(const Variable& states) const;

  Graph graph_;
  Embedding* words_;
  Variable bias_;
  Recurrent* cell_;
};

}  // namespace snug::nn
