// A network by name: a named model, an architecture.json, a description, a DARTS genotype or a model file.
#pragma once

#include <snug/nn/named_models.hpp>
#include <snug/nn/reporting/observer.hpp>

namespace snug {

struct NetworkChoice {
  std::string name;  // a named model, a file, a run folder or a description; FILE:NAME picks a genotype
  std::optional<Activation> activation;  // in place of the network's own
  NetworkSize size;
  std::optional<int> candidate;  // of a run folder's Pareto front, from 1, in place of its winner

  bool is_model() const { return name.ends_with(".safetensors"); }
  /// Throws an InputError for a model file. `observer` hears of a download.
  Blueprint blueprint(const Observer& observer = {}) const;
  /// The model file or, for an architecture, a model without weights for `data`, whose path may be empty.
  Model load(DataSource data, const Observer& observer) const;

 private:
  Blueprint as_published(const Observer& observer) const;
};

}  // namespace snug
