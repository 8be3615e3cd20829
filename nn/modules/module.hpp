// The base of every layer and network, after PyTorch's nn.Module.
#pragma once

#include <concepts>

#include <snug/nn/modules/trace.hpp>

namespace snug::nn {

/// A function with parameters. Derive from it, register its parts, and write `forward`:
///
///     struct Residual : nn::Module {
///       nn::Conv2d& conv = register_module("conv", nn::Conv2d(16, 16, 3, {.padding = 1}));
///       nn::Value forward(nn::Value x) override { return relu(x + conv(x)); }
///     };
///
/// A module can be moved but not copied. To share weights, call the same module twice.
class Module {
 public:
  Module() = default;
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;
  virtual ~Module() = default;

  virtual Value forward(Value x) = 0;

  /// Runs the module, as one fused graph as far as its `forward` allows.
  Variable operator()(const Variable& x);
  Variable operator()(const Tensor& x) { return (*this)(Variable(x)); }
  /// Inside another module's `forward`: adds this module's layers to the trace.
  Value operator()(Value x);

  /// Sets the mode of this module and all within it. In training, the default, batch norm uses the batch's
  /// statistics and dropout is on.
  void train(bool training = true);
  void eval() { train(false); }
  bool is_training() const { return training_; }

  /// The trainable parameters, for `Optimiser::step`. Names are paths from this module: "block.conv.weight".
  ParameterStore parameters() const;
  std::map<std::string, Variable> named_parameters() const { return parameters().all(); }
  /// Clears the gradients. `Optimiser::step` does that too.
  void zero_grad() const;

  /// The parameters and batch norm's running statistics. The tensors share the module's memory.
  NamedTensors state_dict() const;
  /// Copies `values` in. Throws an InputError, and changes nothing, unless their names and shapes are this
  /// module's.
  void load_state_dict(const NamedTensors& values);

  /// This module, with the path "", and all within it.
  std::vector<std::pair<std::string, Module*>> named_modules();

 protected:
  /// Takes `module` over, so that it is trained, saved and switched between modes with this one. The
  /// reference stays valid when this module is moved.
  template <std::derived_from<Module> Child>
  Child& register_module(const std::string& name, Child module) {
    return static_cast<Child&>(adopt(name, std::make_unique<Child>(std::move(module))));
  }
  /// A trainable leaf that starts from `value`.
  Variable register_parameter(const std::string& name, Tensor value);
  /// A tensor that is saved with the module, but not trained.
  Tensor register_buffer(const std::string& name, Tensor value);
  /// Registers the parameter or buffer that a graph's layer asks for, initialised as in a graph.
  Variable register_as_in_graph(const ParameterSpec& spec);

  /// Marks a call of a module. Throws if the module is called by one that has not registered it, and would so
  /// go untrained.
  class CallScope {
   public:
    explicit CallScope(Module& module);
    ~CallScope();
    CallScope(const CallScope&) = delete;
    CallScope& operator=(const CallScope&) = delete;

   private:
    bool is_outermost_;
  };

  /// This module's path from the outermost module that is being called, or else `fallback`.
  std::string path_or(const std::string& fallback) const;
  /// Whether the module has parameters or depends on the mode, and so must be registered.
  virtual bool has_state() const;

  const Parameters& own_parameters() const { return parameters_; }
  const std::vector<std::pair<std::string, std::unique_ptr<Module>>>& children() const { return children_; }

 private:
  Module& adopt(const std::string& name, std::unique_ptr<Module> child);
  const Variable& own(const std::string& name, Variable variable);
  void require_new_name(const std::string& name) const;
  void for_each_parameter(const std::string& prefix,
                          const std::function<void(const std::string& path, const Parameter&)>& visit) const;

  std::vector<std::pair<std::string, std::unique_ptr<Module>>> children_;
  Parameters parameters_;
  bool training_ = true;
};

/// Modules that run one after another. They are named "0", "1" and so on. Write the list in braces, which
/// makes the modules, and so draws their weights, in that order with every compiler.
class Sequential : public Module {
 public:
  template <std::derived_from<Module>... Children>
  explicit Sequential(Children&&... modules) {
    (append(std::forward<Children>(modules)), ...);
  }

  template <std::derived_from<Module> Child>
  Child& append(Child module) {
    return register_module(std::to_string(size()), std::move(module));
  }

  int size() const { return static_cast<int>(children().size()); }
  Module& operator[](int index) const { return *children().at(index < 0 ? index + size() : index).second; }

  Value forward(Value x) override;
};

}  // namespace snug::nn
