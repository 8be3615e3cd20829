// A search space is a list of decisions and a way to build a graph from them. Whatever makes the decisions
// (the controller, chance, a saved file) is a chooser, so every chooser works with every space.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <snug/nn/models/cells.hpp>
#include <snug/tensor/random.hpp>

namespace snug {

class State;

struct Decision {
  std::string name;  // stable: saved architectures use it
  std::string kind;  // decisions of one kind mean the same by option i, and share the controller's weights
  std::vector<std::string> options;

  /// If the options are earlier nodes: for each, the decision that completed that node, or -1 - i for the
  /// space's fixed input i.
  std::vector<int> anchors;

  /// It is made only if decision `needs` chose option `needs_option` or a later one.
  int needs = -1, needs_option = 0;
  /// Whether later options cost more, so that a candidate can be cut down to a budget, and whether they are
  /// also just more of the same network, so that it can be grown into one.
  enum class Size { unordered, costs_more, adds_capacity };
  Size order = Size::unordered;

  int size() const { return static_cast<int>(options.size()); }
};

/// An option for each decision of a space.
struct Architecture {
  static constexpr int not_made = -1;
  std::vector<int> choices;

  void keep(const State& state);
  auto operator<=>(const Architecture&) const = default;
};

/// Given a decision's index, returns an option's.
using Chooser = std::function<int(int decision)>;

class SearchSpace {
 public:
  virtual ~SearchSpace() = default;

  const std::vector<Decision>& decisions() const { return decisions_; }
  virtual Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const = 0;
  /// If candidates share parts of wider parameters: graphs that between them have each of those at its full
  /// size.
  virtual std::vector<Graph> envelope(const Task& /*task*/) const { return {}; }
  /// Architectures that a person would try first, each as large as still `fits`. Uniform samples are seldom
  /// so even.
  virtual std::vector<Architecture> regular_designs(
      const std::function<bool(const Architecture&)>& /*fits*/) const {
    return {};
  }
  /// One line for people. By default, the options' names.
  virtual std::string describe(const Architecture& architecture) const;

  /// Whether any decision is ordered by size.
  bool has_sizes() const;

  /// Asks `chooser` for each decision that the earlier choices call for, in order.
  Architecture choose(const Chooser& chooser) const;
  Architecture uniform(Random random) const;
  /// The last option of every decision.
  Architecture largest() const;
  /// `parent` with one choice changed. Decisions that this calls for are made by `rest`.
  Architecture vary(const Architecture& parent, int decision, int option, const Chooser& rest) const;

 protected:
  /// Returns the decision's index.
  int declare(Decision decision);
  /// Options that are numbers.
  static std::vector<std::string> numbered(const std::vector<int>& numbers);
  static std::vector<std::string> numbered(int first, int last);

 private:
  std::vector<Decision> decisions_;
};

}  // namespace snug
