#include <cmath>

#include <snug/nn/parameters.hpp>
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

const Variable& ParameterStore::get(const ParameterSpec& spec) {
  if (spec.role == Role::weight) {
    return get(spec.name, spec.shape, 1 / std::sqrt(static_cast<float>(spec.shape.with(0, 1).count())));
  }
  const bool one = spec.role == Role::gain || spec.role == Role::running_variance;
  return find_or_make(spec.name, spec.shape, [&] { return Tensor::full(spec.shape, one ? 1 : 0); });
}

NamedTensors ParameterStore::values_for(const Graph& graph) {
  NamedTensors values;
  for (const ParameterSpec& spec : graph.parameters()) values.emplace(spec.name, get(spec).value());
  return values;
}

}  // namespace snug
