// All that differs between kinds of task, such as classifying pictures and predicting words. The trainer, the
// search, `fit` and the commands see only this interface. A new kind is a file like pictures.cpp, and a line
// in `task_kinds`.
#pragma once

#include <memory>

#include <snug/nn/learner.hpp>
#include <snug/nn/reporting/observer.hpp>
#include <snug/nn/tasks/data_source.hpp>
#include <snug/nn/tasks/metric.hpp>
#include <snug/nn/tasks/recipe_overrides.hpp>

namespace snug {

class TaskData;  // task_data.hpp
class TestData;

/// What is known of pictures before they are read.
struct HeightRequest {
  Task task;     // its input gives the proportions
  int examples;  // to train on, roughly
  /// The heights that would make sense, ascending: for training from scratch, and for a pretrained network.
  std::vector<int> possible, for_pretrained;
  /// The pixels of one example, over all of its heights, for which there is memory.
  double max_pixels = INFINITY;
};

/// Picks the heights to prepare inputs at, ascending.
using HeightChooser = std::function<std::vector<int>(const HeightRequest&)>;

/// A published network, to show costs beside.
struct Baseline {
  std::string name;
  Graph graph;
};

/// The plain facts about a kind of task.
struct TaskTraits {
  std::string model_noun;  // such as "a language model"
  Metric metric;
  /// The budget of a search that is given none.
  double default_parameters = 0;
  std::optional<double> default_macs;
  /// The MACs for one input that a few processor cores can train within about an hour.
  double max_macs = 0;
  /// Whether a weight serves many positions of one input, as in a convolution. If not, MACs equal parameters.
  bool reuses_weights = false;
  /// Whether the input has a size and a frame, which architecture files then record.
  bool has_input_size = false;
  /// Whether a candidate's state can grow without bound. Searches then report how often it did.
  bool can_explode = false;
  bool has_tflite = false;
  std::string options_for_speed;  // the options that make training quicker when lowered, for advice
  std::string predict_arguments;  // what `snug predict MODEL` takes, for advice
};

class TaskKind {
 public:
  explicit TaskKind(TaskTraits traits) : traits_(std::move(traits)) {}
  virtual ~TaskKind() = default;
  const TaskTraits& traits() const { return traits_; }
  const Metric& metric() const { return traits_.metric; }

  // Data.

  /// Kinds are asked in the order of `task_kinds`, and the first that says yes is taken.
  virtual bool recognises(const Task& task) const = 0;
  virtual bool recognises(const DataSource& source) const = 0;
  /// The task to cost a network for when there is no data, as far as `source` sets no size.
  virtual Task usual_task(const DataSource& source) const = 0;
  /// Reads data for a new model. Without `choose`, inputs are prepared at one height.
  virtual std::unique_ptr<TaskData> load(const DataSource& source, const Observer& observer,
                                         const HeightChooser& choose) const = 0;
  /// Reads all that `model` has not seen.
  virtual std::unique_ptr<TestData> load_unseen(const DataSource& source, const Model& model,
                                                const Observer& observer) const = 0;
  /// Sets `source` to be read as the data of `model` was, so that this can go on learning from it.
  virtual void read_data_as_for(const Model& /*model*/, DataSource& /*source*/) const {}
  /// The bytes that the example firmware reads, from a user's `example`: a file's name, or the input itself.
  virtual std::string firmware_input(const Model& model, const std::string& example) const = 0;
  /// What a model takes, for people. Only for kinds that have an input size.
  virtual std::string describe_input(const Task& /*task*/) const { return ""; }

  // Training.

  virtual std::unique_ptr<Learner> learner(const Dataset& data, const Recipe& recipe,
                                           const ForwardOptions& options, Random random) const = 0;
  /// The recipe for runs of minutes on this many training `examples`.
  virtual Recipe default_recipe(const Task& task, int examples, std::optional<int> batch) const = 0;
  /// Throws an InputError if any of `overrides` is for another kind of task.
  virtual void refuse_foreign(const RecipeOverrides& overrides) const = 0;
  /// Gives `recipe` SGD with Nesterov momentum, at the learning rate and weight decay that suit this task.
  virtual void use_sgd(Recipe& recipe) const = 0;
  /// A published network of the same family and size as `graph`.
  virtual Baseline baseline(const Graph& graph) const = 0;

  // Memory and time.

  struct MemoryLimits {
    std::int64_t available_bytes;
    std::int64_t activation_bytes;   // see ForwardOptions
    std::optional<int> micro_batch;  // the user's
  };
  /// The `Recipe::micro_batch` with which training `graph` stays within `limits`; it may lower the number of
  /// threads too. Throws an InputError if none does.
  virtual int micro_batch(const Recipe& recipe, const Graph& graph, int examples, const MemoryLimits& limits,
                          const Observer& observer) const = 0;
  /// The memory for training on one example, roughly: enough to tell which of two graphs needs more.
  virtual std::int64_t memory_for_one(const Graph& graph) const = 0;
  /// The forward MACs of a small network that this machine trains on in a second. It is timed once.
  virtual double training_macs_per_second() const = 0;

  struct TrainableMacs {
    double affordable;  // for one input, by a network that is to be trained well enough
    double limit;       // the same, as a limit for the search
  };
  /// How large a network may be if training on `examples` can spend `total_macs` on forward passes.
  virtual TrainableMacs trainable_macs(double total_macs, int examples) const = 0;

 protected:
  /// A limit that comes from timing this machine is rounded to a power of two, so that it seldom varies.
  static double nearest_power_of_two(double value) { return std::exp2(std::round(std::log2(value))); }

 private:
  TaskTraits traits_;
};

const TaskKind& picture_classification();
const TaskKind& language_modelling();

/// The registry.
const std::vector<const TaskKind*>& task_kinds();
const TaskKind& kind_of(const Task& task);
const TaskKind& kind_of(const DataSource& source);
inline const Metric& metric_of(const Task& task) { return kind_of(task).metric(); }

}  // namespace snug
