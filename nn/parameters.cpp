#include <cmath>

#include <snug/nn/parameters.hpp>
#include <snug/nn/state.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

ParameterStore::ParameterStore(const NamedTensors& values) {
  for (const auto& [name, value] : values) parameters_.emplace(name, Variable::trainable(value));
}

template <class Make>
const Variable& ParameterStore::find_or_make(const std::string& name, const Shape& shape, const Make& make) {
  Variable& parameter = parameters_[name];
  if (!parameter) parameter = Variable::trainable(make());
  if (parameter.shape() != shape)
    fail("parameter '", name, "' has shape ", parameter.shape(), ", not ", shape);
  return parameter;
}

const Variable& ParameterStore::get(const std::string& name, const Shape& shape, float bound) {
  return find_or_make(name, shape, [&] { return Tensor::uniform(shape, bound, random_.fork(name)); });
}

Tensor ParameterStore::first_value(const ParameterSpec& spec) const {
  const Shape& shape = spec.shape;
  if (spec.role == Role::gain || spec.role == Role::running_variance)
    return Tensor::full(shape, spec.role == Role::gain ? spec.factor : 1);
  if (spec.role != Role::weight)
    return Tensor::full(shape,
                        spec.role == Role::bias && start_ == Start::identity && spec.factor == 1 ? 0.5F : 0);

  const bool passes =
      start_ == Start::identity &&
      (spec.layer == LayerKind::depthwise ||
       (spec.layer == LayerKind::convolution && (shape[2] * shape[3] == 1 || shape[1] > 3)));  // not a stem
  const float bound = (passes ? 0.04F : 1) / std::sqrt(static_cast<float>(shape.with(0, 1).count()));
  Tensor weights = Tensor::uniform(shape, bound, random_.fork(spec.name));
  for (int output = 0; passes && output < shape[0]; ++output) {
    weights.at({output, output % shape[1], shape[2] / 2, shape[3] / 2}) += 0.15F;
  }
  return weights;
}

const Variable& ParameterStore::get(const ParameterSpec& spec) {
  const auto reserved = reserved_.find(spec.name);
  if (reserved == reserved_.end())
    return find_or_make(spec.name, spec.shape, [&] { return first_value(spec); });
  Tensor& whole = wholes_[spec.name];
  if (!whole) whole = first_value({spec.name, reserved->second, spec.role, spec.layer, spec.factor});
  Variable& parameter = parameters_[spec.name];
  if (!parameter || parameter.shape() != spec.shape) {
    if (parameter.gradient())
      fail("parameter '", spec.name, "' cannot change its shape while it has a gradient");
    parameter = Variable::trainable(shared_part(whole, spec.shape));
  }
  return parameter;
}

NamedTensors ParameterStore::wholes() const {
  NamedTensors values = wholes_;
  for (const auto& [name, parameter] : parameters_) values.emplace(name, parameter.value());
  return values;
}

void ParameterStore::adopt(const NamedTensors& wholes) {
  for (const auto& [name, value] : wholes) {
    parameters_.erase(name);
    reserved_[name] = value.shape();
    wholes_[name] = value;
  }
}

void ParameterStore::restore(const NamedTensors& wholes) {
  wholes_.clear();
  std::erase_if(parameters_, [&](const auto& entry) {
    return !wholes.contains(entry.first) || reserved_.contains(entry.first);
  });
  for (const auto& [name, value] : wholes) {
    if (reserved_.contains(name)) {
      wholes_[name] = value.clone();
    } else {
      find_or_make(name, value.shape(), [&shape = value.shape()] { return Tensor::uninitialised(shape); })
          .value()
          .assign(value);
    }
  }
}

void ParameterStore::keep(const State& state) {
  NamedTensors values = wholes();
  state("values", values);
  if (state.restores()) restore(values);
}

void ParameterStore::reserve(const Graph& graph) {
  for (const ParameterSpec& spec : graph.parameters()) {
    if (!parameters_.contains(spec.name)) reserved_.emplace(spec.name, spec.shape);
  }
}

const Shape& ParameterStore::whole_shape(const std::string& name) const {
  const auto reserved = reserved_.find(name);
  return reserved == reserved_.end() ? parameters_.at(name).shape() : reserved->second;
}

Tensor shared_part(Tensor whole, const Shape& shape) {
  for (int axis = 0; axis < shape.rank(); ++axis)
    whole = whole.narrow(axis, axis < 2 ? 0 : (whole.size(axis) - shape[axis]) / 2, shape[axis]);
  return whole;
}

NamedTensors ParameterStore::values_for(const Graph& graph) {
  NamedTensors values;
  for (const ParameterSpec& spec : graph.parameters()) values.emplace(spec.name, get(spec).value());
  return values;
}

void ParameterStore::add_gradients(const ParameterStore& other) const {
  for (const auto& [name, parameter] : other.parameters_) {
    if (parameter.gradient()) parameters_.at(name).sink().add(parameter.gradient());
  }
}

}  // namespace snug
