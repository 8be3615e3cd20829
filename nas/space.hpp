// A search space is a list of decisions and a way to build a graph from them. Whatever makes the decisions
// (the controller, chance, a saved file) is a chooser, so every chooser works with every space.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include <snug/nn/models/cells.hpp>
#include <snug/tensor/random.hpp>

namespace snug {

class State;
struct Baseline;   // nn/tasks/task_kind.hpp
struct Blueprint;  // nn/named_models.hpp
struct NetworkSize;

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
  /// The supernet, if candidates share parts of wider parameters: graphs that between them have each of those
  /// at its full size.
  virtual std::vector<Graph> envelope(const Task& /*task*/) const { return {}; }
  /// Architectures of all sizes whose parts are alike, as a person would draw them. The best of them give a
  /// controller its first policy.
  virtual std::vector<Architecture> plain_architectures() const { return {}; }
  /// One line for people. By default, the options' names.
  virtual std::string describe(const Architecture& architecture) const;

  /// The options that give `architecture` its size, such as "--hidden 64", if `describe` leaves that out.
  virtual std::string describe_size(const Architecture& /*architecture*/) const { return ""; }
  /// The input heights that candidates choose from, if they do.
  virtual std::vector<int> resolutions() const { return {}; }
  /// A published network to compare `winner` with. By default, that of the kind of task.
  virtual Baseline baseline(const Graph& winner, const Task& task) const;

  /// The name under which the space is registered (see spaces/registry.hpp). Without one it cannot be saved.
  virtual std::string registered_name() const { return ""; }
  /// Adds to `file` what `SpaceKind::read` needs to make this space again.
  virtual void save_settings(nlohmann::ordered_json& /*file*/) const {}
  /// `architecture` for training, at a user's `size`. `input` is what it was searched for, if that is known.
  /// By default there is no size to set, and the result refers to this space.
  virtual Blueprint blueprint(const Architecture& architecture, const NetworkSize& size,
                              const std::optional<InputShape>& input) const;

  /// What `architecture` chose for the decision of this name: the option's index, its text, or that as a
  /// number. Throws if there is no such decision, or if it was not made.
  int chosen_index(const Architecture& architecture, const std::string& decision) const;
  const std::string& chosen(const Architecture& architecture, const std::string& decision) const;
  int chosen_number(const Architecture& architecture, const std::string& decision) const;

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
  std::map<std::string, int> index_by_name_;
};

}  // namespace snug
