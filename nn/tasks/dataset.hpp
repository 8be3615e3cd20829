// What to learn from and validate on, for any kind of task.
#pragma once

#include <any>
#include <functional>

#include <snug/data/corpus.hpp>
#include <snug/data/images.hpp>

namespace snug {

class TaskKind;

/// A view: the pictures, the corpus or whatever else it refers to must outlive it.
class Dataset {
 public:
  /// `examples` is of a type that the learner of `kind` knows.
  Dataset(const TaskKind& kind, std::any examples) : kind_(&kind), examples_(std::move(examples)) {}
  Dataset(TrainingData pictures);
  Dataset(const Corpus& corpus);
  Dataset(Corpus&&) = delete;
  Dataset(std::reference_wrapper<const Corpus> corpus) : Dataset(corpus.get()) {}

  const TaskKind& kind() const { return *kind_; }
  template <class Examples>
  const Examples& as() const {
    return std::any_cast<const Examples&>(examples_);
  }

 private:
  const TaskKind* kind_;
  std::any examples_;
};

}  // namespace snug
