#include <algorithm>
#include <unordered_map>

#include <snug/nn/modules/module.hpp>
#include <snug/tensor/error.hpp>

namespace snug::nn {
namespace {

/// The path of each module within the outermost one that this thread is calling. Empty between calls.
thread_local std::unordered_map<const Module*, std::string> paths;

std::string joined(const std::string& prefix, const std::string& name) {
  return prefix.empty() || name.empty() ? prefix + name : prefix + "." + name;
}

}  // namespace

Module::CallScope::CallScope(Module& module) : is_outermost_(paths.empty()) {
  if (is_outermost_) {
    for (auto& [path, part] : module.named_modules()) paths.emplace(part, std::move(path));
  } else if (!paths.contains(&module) && module.has_state()) {
    fail(
        "a forward calls a module that is not registered, so it would not be trained, saved or put in eval "
        "mode; "
        "declare it like `nn::Linear& head = register_module(\"head\", nn::Linear(64, 10));`");
  }
}

Module::CallScope::~CallScope() {
  if (is_outermost_) paths.clear();
}

std::string Module::path_or(const std::string& fallback) const {
  const auto found = paths.find(this);
  return found == paths.end() || found->second.empty() ? fallback : found->second;
}

bool Module::has_state() const {
  return !parameters_.empty() ||
         std::ranges::any_of(children_, [](const auto& child) { return child.second->has_state(); });
}

Value Module::operator()(Value x) {
  const CallScope scope(*this);
  return forward(std::move(x));
}

Variable Module::operator()(const Variable& x) { return (*this)(Value(x)); }

void Module::train(bool training) {
  training_ = training;
  for (const auto& [name, child] : children_) child->train(training);
}

std::vector<std::pair<std::string, Module*>> Module::named_modules() {
  std::vector<std::pair<std::string, Module*>> all{{"", this}};
  for (const auto& [name, child] : children_) {
    for (const auto& [path, module] : child->named_modules()) all.emplace_back(joined(name, path), module);
  }
  return all;
}

void Module::for_each_parameter(
    const std::string& prefix, const std::function<void(const std::string&, const Parameter&)>& visit) const {
  for (const auto& parameter : parameters_) visit(joined(prefix, parameter->name), *parameter);
  for (const auto& [name, child] : children_) child->for_each_parameter(joined(prefix, name), visit);
}

ParameterStore Module::parameters() const {
  ParameterStore store(Random(0));
  for_each_parameter("", [&](const std::string& path, const Parameter& parameter) {
    if (parameter.variable.node()) store.insert(path, parameter.variable, parameter.unnormalised);
  });
  return store;
}

void Module::zero_grad() const {
  for_each_parameter(
      "", [](const std::string&, const Parameter& parameter) { parameter.variable.clear_gradient(); });
}

NamedTensors Module::state_dict() const {
  NamedTensors values;
  for_each_parameter("", [&](const std::string& path, const Parameter& parameter) {
    values[path] = parameter.variable.value();
  });
  return values;
}

void Module::load_state_dict(const NamedTensors& values) {
  const NamedTensors own_values = state_dict();
  for (const auto& [name, value] : own_values) {
    if (!values.contains(name)) fail<InputError>("the weights lack the tensor '", name, "'");
    if (values.at(name).shape() != value.shape())
      fail<InputError>("the tensor '", name, "' is ", values.at(name).shape(), ", but the module's is ",
                       value.shape());
  }
  for (const auto& [name, value] : values) {
    if (!own_values.contains(name)) fail<InputError>("the module has no place for the tensor '", name, "'");
  }
  for (const auto& [name, value] : own_values) value.assign(values.at(name));
}

void Module::require_new_name(const std::string& name) const {
  if (name.empty()) fail("a module's parts need names");
  if (std::ranges::any_of(children_, [&](const auto& child) { return child.first == name; }) ||
      std::ranges::any_of(parameters_, [&](const auto& parameter) { return parameter->name == name; })) {
    fail("the name '", name, "' is registered twice in one module");
  }
}

Module& Module::adopt(const std::string& name, std::unique_ptr<Module> child) {
  require_new_name(name);
  if (name.find('.') != std::string::npos) fail("a module's name cannot hold a dot, got '", name, "'");
  return *children_.emplace_back(name, std::move(child)).second;
}

const Variable& Module::own(const std::string& name, Variable variable) {
  require_new_name(name);
  return parameters_.emplace_back(std::make_shared<Parameter>(Parameter{name, std::move(variable)}))
      ->variable;
}

Variable Module::register_parameter(const std::string& name, Tensor value) {
  return own(name, Variable::trainable(std::move(value)));
}

Tensor Module::register_buffer(const std::string& name, Tensor value) {
  return own(name, Variable(std::move(value))).value();
}

Variable Module::register_as_in_graph(const ParameterSpec& spec) {
  const Tensor value = ParameterStore(next_random()).get(spec).value();
  const std::string name = spec.name.substr(spec.name.find('.') + 1);  // without the layer's own
  return own(name, spec.trainable() ? Variable::trainable(value) : Variable(value));
}

Value Sequential::forward(Value x) {
  for (const auto& [name, module] : children()) x = (*module)(std::move(x));
  return x;
}

}  // namespace snug::nn
