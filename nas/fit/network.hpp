// ARCH: a named model, an architecture.json or a DARTS genotype, and the options that size it.
#pragma once

#include <snug/apps/cli/command_line.hpp>
#include <snug/apps/data.hpp>
#include <snug/nn/models/cells.hpp>

namespace snug {

struct SizeOptions {
  int repeats = 0, filters = 0, hidden = 0;
  double width = 0;

  std::vector<Option> options();
  /// Each refuses the options of the other kinds of network.
  CellSize cells(const CellSize& defaults) const;
  int hidden_units(int otherwise) const;
  double multiplier(double otherwise) const;
  void require_none(const std::string& name) const;
};

struct Blueprint {
  bool text = false;
  std::function<Graph(const Task&, Purpose)> build;
  Recipe (*published_recipe)() = darts_recipe;
  InputOptions input;  // as far as the network fixes it
};

struct NetworkOptions {
  std::string name, activation;
  SizeOptions size;

  std::vector<Option> options(bool or_model);
  bool is_model() const { return name.ends_with(".safetensors"); }
  Blueprint blueprint() const;
  /// The model file or, for an architecture, a model without weights.
  Model load(DataOptions data) const;

 private:
  Blueprint as_published() const;
};

}  // namespace snug
