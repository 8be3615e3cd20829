#include <algorithm>
#include <set>

#include <snug/nn/import/operations.hpp>
#include <snug/nn/import/translate.hpp>

namespace snug::onnx {
namespace {

const Translations& layer_operations() {
  static const Translations all = [] {
    Translations operations = layout_operations();
    operations.merge(elementwise_operations());
    operations.merge(window_operations());
    return operations;
  }();
  return all;
}

/// Whether the result of a node is known without the picture, if it is known which of its inputs are.
template <class DependsOnPicture>
bool gives_constant(const Node& node, const DependsOnPicture& depends_on_picture) {
  if (node.operation == "Shape") return true;
  const bool reads_only_first = node.operation == "CastLike" && !node.inputs.empty();
  return std::none_of(node.inputs.begin(), reads_only_first ? node.inputs.begin() + 1 : node.inputs.end(),
                      depends_on_picture);
}

/// A small file could otherwise ask for any amount of memory, by using its constants again and again.
std::int64_t max_values_for(const File& file) {
  constexpr std::int64_t allowance = 1 << 25, copies = 8;
  std::int64_t stored = 0;
  for (const auto& [name, tensor] : file.initialisers) stored += tensor.count();
  for (const Node& node : file.nodes) {
    for (const auto& [name, tensor] : node.attributes) stored += tensor.count();
  }
  return allowance + copies * stored;
}

class Scope {
 public:
  Scope(const File& file, const Value& input)
      : operands_(file.initialisers.begin(), file.initialisers.end()) {
    operands_[file.inputs[0].name] = input;
    operands_[""] = {};
  }

  const Operand& at(const std::string& name) const {
    require(operands_.contains(name), "no earlier operation gives '", name, "'");
    return operands_.at(name);
  }
  std::int64_t folded_values() const { return folded_values_; }

  void run(const Node& node, NetworkBuilder& net) {
    Call call{node};
    for (const std::string& input : node.inputs) call.inputs.push_back(at(input));
    Operand result;
    if (gives_constant(node, [&](const std::string& name) { return holds_alternative<Value>(at(name)); })) {
      folded_values_ += result.emplace<Tensor>(constant_operations().at(node.operation)(call)).count();
    } else {
      result = layer_operations().at(node.operation)(call, net);
    }
    require(operands_.emplace(node.outputs[0], std::move(result)).second, "its output's name is taken");
  }

 private:
  std::map<std::string, Operand> operands_;
  std::int64_t folded_values_ = 0;
};

}  // namespace

void require_known_operations(const File& file) {
  std::set<std::string> from_picture, lacking;
  for (const Port& input : file.inputs) from_picture.insert(input.name);
  for (const Node& node : file.nodes) {
    const bool is_constant =
        gives_constant(node, [&](const std::string& name) { return from_picture.contains(name); });
    if (!is_constant) from_picture.insert(node.outputs[0]);
    const bool folds = constant_operations().contains(node.operation),
               translates = layer_operations().contains(node.operation);
    if (!folds && !translates) {
      lacking.insert(node.operation);
    } else if (is_constant ? !folds : !translates) {
      lacking.insert(node.operation + (is_constant ? " (of constants)" : " (of maps)"));
    }
  }
  std::string list;
  for (const std::string& operation : lacking) list += (list.empty() ? "" : ", ") + operation;
  require(lacking.empty(), "snug lacks ", lacking.size() == 1 ? "the operation " : "the operations ", list);
}

Value translate(const File& file, const Value& input, NetworkBuilder& net) {
  const std::int64_t max_values = max_values_for(file);
  Scope scope(file, input);
  for (const Node& node : file.nodes) {
    try {
      scope.run(node, net);
      require(scope.folded_values() + net.weight_count() <= max_values,
              "the network needs far more weights than the file holds");
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      fail<InputError>(node.operation, " '", node.name.empty() ? node.outputs[0] : node.name,
                       "': ", error.what());
    }
  }
  const auto* output = std::get_if<Value>(&scope.at(file.outputs[0].name));
  if (!output) fail<InputError>("its output does not depend on the picture");
  return *output;
}

}  // namespace snug::onnx
