#include <algorithm>
#include <array>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/nn/modules/trace.hpp>
#include <snug/tensor/error.hpp>

namespace snug::nn {
namespace {

/// Runs the value's trace, so that the operation on `Variable`s is the one that is called.
Variable eager(const Value& x) { return x; }

/// Whether `gate` has one factor for each sample and channel of `map`.
bool is_gate_of(const Value& gate, const Value& map) {
  return map.shape().rank() == 4 && gate.shape() == map.shape().with(1, 1).with(2, 1);
}

}  // namespace

Value::Value(Variable variable) : state_(std::make_shared<State>()) {
  if (!variable) fail("a module was given a tensor that holds nothing");
  state_->shape = variable.shape();
  state_->variable = std::move(variable);
}

Value::operator Variable() const {
  if (!state_->variable) std::shared_ptr(state_->trace)->run();  // the copy outlives the values' own pointers
  return state_->variable;
}

Value operator+(Value a, Value b) {
  const std::array operands{std::move(a), std::move(b)};
  if (operands[0].shape() != operands[1].shape() || !Trace::can_record(operands))
    return eager(operands[0]) + eager(operands[1]);
  return Trace::record(
      operands, {[](GraphBuilder& net, const LayerSite& at) { return net.add(at.inputs[0], at.inputs[1]); }});
}

Value operator-(Value a, Value b) { return std::move(a) + std::move(b) * -1; }

Value operator*(Value a, Value b) {
  if (is_gate_of(a, b)) std::swap(a, b);
  const std::array operands{std::move(a), std::move(b)};
  const bool fits = operands[0].shape() == operands[1].shape() || is_gate_of(operands[1], operands[0]);
  if (!fits || !Trace::can_record(operands)) return eager(operands[0]) * eager(operands[1]);
  return Trace::record(operands, {[](GraphBuilder& net, const LayerSite& at) {
                         return net.multiply(at.inputs[0], at.inputs[1]);
                       }});
}

Value operator*(Value x, float factor) {
  if (!Trace::can_hold(x)) return eager(x) * factor;
  return Trace::record(std::move(x), {[factor](GraphBuilder& net, const LayerSite& at) {
                         return net.scale(at.inputs[0], factor);
                       }});
}

Variable operator+(const Value& a, const Variable& b) { return eager(a) + b; }
Variable operator+(const Variable& a, const Value& b) { return a + eager(b); }
Variable operator-(const Value& a, const Variable& b) { return eager(a) - b; }
Variable operator-(const Variable& a, const Value& b) { return a - eager(b); }
Variable operator*(const Value& a, const Variable& b) { return eager(a) * b; }
Variable operator*(const Variable& a, const Value& b) { return a * eager(b); }

Value cat(const std::vector<Value>& parts, int axis) {
  const auto joins_by_channel = [&](const Value& part) {
    return part.shape().require_axis("cat", axis) == part.shape().rank() - 1 &&
           part.shape().with(-1, 0) == parts[0].shape().with(-1, 0);
  };
  if (parts.empty() || !std::ranges::all_of(parts, joins_by_channel) || !Trace::can_record(parts))
    return concatenate(std::vector<Variable>(parts.begin(), parts.end()), axis);
  return Trace::record(parts,
                       {[](GraphBuilder& net, const LayerSite& at) { return net.concatenate(at.inputs); }});
}

Value flatten(Value x) {
  if (x.shape().rank() == 2) return x;
  if (!Trace::can_hold(x)) return snug::flatten(eager(x));
  const auto append = [](GraphBuilder& net, const LayerSite& at) {
    return net.shape(at.inputs[0]).pixels() == 1 ? at.inputs[0] : net.flatten(at.inputs[0]);
  };
  return Trace::record(std::move(x), {.append = append, .flattens = true});
}

Value activate(Value x, Activation activation) {
  if (activation == Activation::none) return x;
  if (!Trace::can_hold(x)) return snug::activate(eager(x), activation);
  return Trace::record(std::move(x), {[activation](GraphBuilder& net, const LayerSite& at) {
                         return net.activation(at.inputs[0], activation);
                       }});
}

}  // namespace snug::nn
