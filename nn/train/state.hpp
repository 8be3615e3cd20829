// Serialisation, with saving and restoring in one piece of code. A class lists its members once, in
// `keep(const State&)`:
//   state("steps", steps_);
// writes the member when a checkpoint is made, and sets it when one is restored.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <snug/nn/io/safetensors.hpp>

namespace snug {

class State {
 public:
  /// Tensors go into `tensors` under names that start with `prefix`, and all else into `node`. They are
  /// shared, not copied.
  State(nlohmann::json& node, NamedTensors& tensors, const std::string& prefix, bool restores)
      : node_(&node), tensors_(&tensors), prefix_(&prefix), restores_(restores) {}

  bool restores() const { return restores_; }

  /// A number, a tensor, anything with a `keep`, or an optional, a sequence or a map by name of those.
  template <class Value>
  void operator()(const std::string& name, Value& value) const {
    member(name).keep(value);
  }

  /// The same for a container that is mostly empty, and is then left out.
  template <class Value>
  void unless_empty(const std::string& name, Value& value) const {
    if (restores_ ? has(name) : !value.empty()) (*this)(name, value);
  }

 private:
  template <class Value>
  void keep(Value& value) const {
    if constexpr (std::is_arithmetic_v<Value>) {
      value = static_cast<Value>(number(static_cast<double>(value)));
    } else if constexpr (std::is_same_v<Value, Tensor>) {
      tensor(value);
    } else if constexpr (requires { value.has_value(); }) {
      if (restores_) value = is_null() ? Value() : Value(std::in_place);
      if (value) keep(*value);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      if (restores_) value.clear();
      for (const std::string& name : names()) value[name];
      for (auto& [name, own] : value) member(name).keep(own);
    } else if constexpr (requires { value.resize(0); }) {
      if (restores_) value.resize(size());
      for (std::size_t i = 0; i < value.size(); ++i) item(i).keep(value[i]);
    } else {
      value.keep(*this);
    }
  }

  /// Saves `value` and returns it, or returns the saved one.
  double number(double value) const;
  void tensor(Tensor& value) const;
  State member(const std::string& name) const;
  State item(std::size_t index) const;
  bool is_null() const;
  bool has(const std::string& name) const;
  std::size_t size() const;
  std::vector<std::string> names() const;

  nlohmann::json* node_;
  NamedTensors* tensors_;
  const std::string* prefix_;
  bool restores_;
};

}  // namespace snug
