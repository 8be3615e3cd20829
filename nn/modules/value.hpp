// What flows between the layers of a module, and the operations on it that a `Graph` can hold.
#pragma once

#include <memory>
#include <vector>

#include <snug/autograd/variable.hpp>
#include <snug/tensor/activation.hpp>

namespace snug::nn {

class Trace;

/// A variable that may not have been computed yet. Layers and the operations below only note themselves in a
/// trace (trace.hpp), which runs on the fused kernels once a result is needed. Any operation on `Variable`s
/// also takes a `Value`: it runs the trace so far, and tracing starts afresh from its result.
///
/// Feature maps are [batch, height, width, channels] (NHWC), and vectors [batch, features].
class Value {
 public:
  Value(Variable variable);
  Value(Tensor constant) : Value(Variable(std::move(constant))) {}

  /// Computes the value, if that has not happened yet.
  operator Variable() const;

  /// The shape is known without computing anything.
  const Shape& shape() const { return state_->shape; }
  int size(int axis) const { return shape()[axis]; }

 private:
  friend class Trace;

  struct State {
    Shape shape;
    Variable variable;             // absent until it is computed
    std::shared_ptr<Trace> trace;  // the trace that is to compute it, or that starts from it
    int layer = 0;                 // in that trace's graph
  };

  explicit Value(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// These take their operands by value: a temporary that outlived the call would have to be computed too, and
// could not be fused into its reader.

/// Traced for equal shapes, as in a residual connection.
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
/// Traced for equal shapes, and for a map times a gate of [batch, 1, 1, channels] (squeeze-and-excitation).
Value operator*(Value a, Value b);
Value operator*(Value x, float factor);
inline Value operator*(float factor, Value x) { return std::move(x) * factor; }

// With a `Variable` on one side, either type's operator would do. These settle it.
Variable operator+(const Value& a, const Variable& b);
Variable operator+(const Variable& a, const Value& b);
Variable operator-(const Value& a, const Variable& b);
Variable operator-(const Variable& a, const Value& b);
Variable operator*(const Value& a, const Variable& b);
Variable operator*(const Variable& a, const Value& b);

/// Concatenation. Traced along the channels, where it moves no data.
Value cat(const std::vector<Value>& parts, int axis = -1);
/// [batch, ...] -> [batch, features]. A map's features are in the order height, width, channel.
Value flatten(Value x);

Value activate(Value x, Activation activation);
inline Value relu(Value x) { return activate(std::move(x), Activation::relu); }
inline Value relu6(Value x) { return activate(std::move(x), Activation::relu6); }
inline Value sigmoid(Value x) { return activate(std::move(x), Activation::sigmoid); }
inline Value tanh(Value x) { return activate(std::move(x), Activation::tanh); }
inline Value swish(Value x) { return activate(std::move(x), Activation::swish); }
inline Value hard_swish(Value x) { return activate(std::move(x), Activation::hard_swish); }
inline Value hard_sigmoid(Value x) { return activate(std::move(x), Activation::hard_sigmoid); }

}  // namespace snug::nn
