#include <algorithm>
#include <cmath>

#include <snug/nn/parameters.hpp>
#include <snug/nn/train/state.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

// For `Start::identity`. The weights are small because batch norm follows, under which small weights learn
// faster.
constexpr float identity_tap =
    0.15F;  // the kernel's centre, from an input channel to the same output channel
constexpr float identity_noise = 0.04F;  // the share of the usual random weights that breaks the symmetry
constexpr float identity_bias = 0.5F;    // keeps about 70% of a normalised channel above ReLU's zero
constexpr int max_picture_channels = 3;  // a wide kernel on no more inputs than this is a stem

/// Whether `leaf` has no gradient and can get none, since nothing else holds its node.
bool is_finished(const Variable& leaf) { return !leaf.gradient() && leaf.node().use_count() == 1; }

}  // namespace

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

void ParameterStore::insert(const std::string& name, const Variable& parameter, bool unnormalised) {
  parameters_[name] = parameter;
  if (unnormalised) unnormalised_.insert(name);
}

Tensor ParameterStore::initial_value(const ParameterSpec& spec) const {
  const Shape& shape = spec.shape;
  if (spec.role == Role::gain || spec.role == Role::running_variance)
    return Tensor::full(shape, spec.role == Role::gain ? spec.factor : 1);
  if (spec.role != Role::weight)
    return Tensor::full(
        shape, spec.role == Role::bias && start_ == Start::identity && spec.factor == 1 ? identity_bias : 0);

  const bool is_identity =
      start_ == Start::identity &&
      (spec.layer == LayerKind::depthwise || (spec.layer == LayerKind::convolution &&
                                              (shape[2] * shape[3] == 1 || shape[1] > max_picture_channels)));
  const float bound =
      (is_identity ? identity_noise : 1) / std::sqrt(static_cast<float>(shape.with(0, 1).count()));
  Tensor weights = Tensor::uniform(shape, bound, random_.fork(spec.name));
  for (int output = 0; is_identity && output < shape[0]; ++output) {
    weights.at({output, output % shape[1], shape[2] / 2, shape[3] / 2}) += identity_tap;
  }
  return weights;
}

const Variable& ParameterStore::get(const ParameterSpec& spec) {
  const auto reserved = reserved_.find(spec.name);
  if (reserved == reserved_.end())
    return find_or_make(spec.name, spec.shape, [&] { return initial_value(spec); });
  Tensor& whole = full_width_[spec.name];
  if (!whole) whole = initial_value({spec.name, reserved->second, spec.role, spec.layer, spec.factor});
  const Variable& parameter = parameters_[spec.name];
  return parameter && parameter.shape() == spec.shape ? parameter : change_width(spec.name, spec.shape);
}

const Variable& ParameterStore::change_width(const std::string& name, const Shape& shape) const {
  Variable& parameter = parameters_.at(name);
  Variable earlier = std::exchange(parameter, Variable::trainable(shared_part(full_width_.at(name), shape)));
  if (earlier && !is_finished(earlier)) {
    std::erase_if(other_widths_[name], is_finished);
    other_widths_[name].push_back(std::move(earlier));
  }
  return parameter;
}

void ParameterStore::gather_gradients(const std::string& name) const {
  const Shape& whole = whole_shape(name);
  Shape cover = parameters_.at(name).shape();
  for (const Variable& other : other_widths_.at(name)) {
    for (int axis = 0; other.gradient() && axis < cover.rank(); ++axis) {
      const int own = other.size(axis);
      // Kernels of an odd and an even size have no common centre.
      const bool off_centre = axis >= 2 && (own - cover[axis]) % 2 != 0;
      cover = cover.with(axis, off_centre ? whole[axis] : std::max(own, cover[axis]));
    }
  }
  const Sink sum =
      (cover == parameters_.at(name).shape() ? parameters_.at(name) : change_width(name, cover)).sink();
  for (const Variable& other : other_widths_.at(name)) {
    if (other.gradient()) shared_part(sum.open(), other.shape()).accumulate(other.gradient());
    other.clear_gradient();
  }
}

const std::map<std::string, Variable>& ParameterStore::all() const {
  for (auto entry = other_widths_.begin(); entry != other_widths_.end();) {
    gather_gradients(entry->first);
    std::erase_if(entry->second, is_finished);
    entry = entry->second.empty() ? other_widths_.erase(entry) : std::next(entry);
  }
  return parameters_;
}

void ParameterStore::note_normalisation(const Graph& graph) {
  // From the outputs back: a layer's scale shows if any reader passes it on to a layer whose scale shows.
  std::vector<bool> scale_shows(graph.size());
  for (const int output : graph.outputs()) scale_shows[output] = true;
  for (int index = graph.size() - 1; index >= 0; --index) {
    const Layer& layer = graph[index];
    const bool convolves = layer.kind == LayerKind::convolution || layer.kind == LayerKind::depthwise;
    const bool hides_scale =
        layer.kind == LayerKind::batch_norm || (convolves && !layer.bias && !scale_shows[index]);
    for (const int input : layer.inputs) scale_shows[input] = scale_shows[input] || !hides_scale;
    if (layer.kind != LayerKind::convolution || (!scale_shows[index] && unnormalised_.empty())) continue;
    for (const ParameterSpec& spec : graph.parameters(layer)) {
      unnormalised_.erase(spec.name);
      if (scale_shows[index]) unnormalised_.insert(spec.name);
    }
  }
}

NamedTensors ParameterStore::full_width_values() const {
  NamedTensors values = full_width_;
  for (const auto& [name, parameter] : parameters_) values.emplace(name, parameter.value());
  return values;
}

void ParameterStore::adopt(const NamedTensors& full_width_values) {
  for (const auto& [name, value] : full_width_values) {
    parameters_.erase(name);
    other_widths_.erase(name);
    reserved_[name] = value.shape();
    full_width_[name] = value;
  }
}

void ParameterStore::restore(const NamedTensors& full_width_values) {
  full_width_.clear();
  other_widths_.clear();
  std::erase_if(parameters_, [&](const auto& entry) {
    return !full_width_values.contains(entry.first) || reserved_.contains(entry.first);
  });
  for (const auto& [name, value] : full_width_values) {
    if (reserved_.contains(name)) {
      full_width_[name] = value.clone();
    } else {
      find_or_make(name, value.shape(), [&shape = value.shape()] { return Tensor::uninitialised(shape); })
          .value()
          .assign(value);
    }
  }
}

void ParameterStore::keep(const State& state) {
  NamedTensors values = full_width_values();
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
  for (const auto& [name, parameter] : other.all()) {
    if (parameter.gradient()) parameters_.at(name).sink().add(parameter.gradient());
  }
}

}  // namespace snug
