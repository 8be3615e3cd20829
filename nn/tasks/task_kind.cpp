#include <algorithm>

#include <snug/nn/signal/signal_task.hpp>
#include <snug/nn/tasks/task_kind.hpp>

namespace snug {
namespace {

template <class Subject>
const TaskKind& first_to_recognise(const Subject& subject) {
  return **std::ranges::find_if(task_kinds(),
                                [&](const TaskKind* kind) { return kind->recognises(subject); });
}

}  // namespace

const std::vector<const TaskKind*>& task_kinds() {
  // Pictures come last and take whatever is left, since their reader explains best what is wrong with a
  // folder.
  static const std::vector<const TaskKind*> kinds{&signal_classification(), &language_modelling(),
                                                  &picture_classification()};
  return kinds;
}

const TaskKind& kind_of(const Task& task) { return first_to_recognise(task); }
const TaskKind& kind_of(const DataSource& source) { return first_to_recognise(source); }

}  // namespace snug
