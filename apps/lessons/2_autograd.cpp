// Autograd, with its graph drawn: docs/lessons/2-autograd.md
#include <map>

#include <snug/apps/lessons/lesson.hpp>
#include <snug/autograd/arithmetic.hpp>

using namespace snug;

std::map<const Node*, std::string> names;

Variable named(const char* name, const Variable& variable) {
  names[variable.node().get()] = name + (" = " + std::to_string(variable.value().item()));
  return variable;
}

void draw(const Node& node, const std::string& indent = "") {
  std::cout << names.at(&node) << '\n';
  for (const std::shared_ptr<Node>& input : node.inputs()) {
    std::cout << indent << "+-- ";
    draw(*input, indent + (&input == &node.inputs().back() ? "    " : "|   "));
  }
}

int main() {
  const Variable w = named("w", Variable::trainable(Tensor::full({}, 0.5F)));
  const Variable x(Tensor::full({}, 3));  // a constant has no node
  const Variable product = named("w x", w * x), y = named("y = tanh(w x)", tanh(product));
  const Variable loss = named("loss = y w", y * w);
  draw(*loss.node());

  loss.backward();
  const float t = std::tanh(1.5F), by_hand = t + 0.5F * (1 - t * t) * 3;
  std::cout << "\nd loss / d w = " << w.gradient().item() << ", and by hand " << by_hand << '\n';
  claim(std::abs(w.gradient().item() - by_hand) < 1e-5F, "The gradients along w's two paths add up.");
  claim(loss.node()->inputs().empty(), "The backward pass frees the graph as it goes.");

  const NoGradient no_gradient;
  claim(!(w * x).node(), "Under NoGradient nothing is recorded.");
}
