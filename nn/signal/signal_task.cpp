#include <algorithm>

#include <snug/data/sensors/sensor_recordings.hpp>
#include <snug/data/sound/sound_file.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/models/signal_network.hpp>
#include <snug/nn/signal/signal_data.hpp>
#include <snug/nn/signal/signal_learner.hpp>
#include <snug/nn/signal/signal_task.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

template <class Value>
std::string raw_bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

TaskTraits signal_traits() {
  return {.model_noun = "a sound or sensor model",
          .metric = picture_classification().metric(),
          .default_parameters = 1e5,
          .default_macs = 1e7,
          .max_macs = 5e7,
          .reuses_weights = true,
          .has_tflite = true,
          .options_for_speed = "--window or --batch",
          .predict_arguments = "RECORDING..."};
}

class SignalClassification final : public TaskKind {
 public:
  SignalClassification() : TaskKind(signal_traits()) {}

  bool recognises(const Task& task) const override { return task.input.framing.front_end.has_value(); }
  bool recognises(const DataSource& source) const override {
    return source.signal_files() != SignalFiles::none;
  }

  /// Ten classes. An architecture has its own front end.
  Task usual_task(const DataSource& /*source*/) const override { return {}; }

  std::unique_ptr<TaskData> load(const DataSource& source, const Observer& observer,
                                 const HeightChooser& /*choose*/) const override {
    return load_signals(source, observer);
  }
  std::unique_ptr<TestData> load_unseen(const DataSource& source, const Model& model,
                                        const Observer& observer) const override {
    return load_unseen_signals(source, model, observer);
  }
  void read_data_as_for(const Model& model, DataSource& source) const override {
    source.signal.front_end = model.graph[0].framing.front_end;
  }

  /// The samples of the file `example`, as `model_push` takes them. Of readings, those before the first gap.
  std::string firmware_input(const Model& model, const std::string& example) const override {
    const FrontEnd& front_end = model.graph[0].framing.front_end.value();
    if (!front_end.is_sound()) {
      const std::vector<Recording> stretches = read_readings_for(front_end, example, "", {});
      return stretches.empty() ? "" : raw_bytes_of(stretches[0].readings);
    }
    std::string bytes;
    try {
      stream_sound(example, front_end.rate,
                   [&](std::span<const float> block) { bytes += raw_bytes_of(to_16_bits(block)); });
    } catch (const InputError& error) {
      fail<InputError>(example, ": ", error.what());
    }
    return bytes;
  }

  std::unique_ptr<Learner> learner(const Dataset& data, const Recipe& recipe, const ForwardOptions& options,
                                   Random random) const override {
    return std::make_unique<SignalLearner>(data.as<SignalExamples>(), recipe, options, random);
  }
  Recipe default_recipe(const Task& /*task*/, int /*examples*/, std::optional<int> /*batch*/) const override {
    return signal_recipe();
  }
  void refuse_foreign(const RecipeOverrides& overrides) const override {
    if (overrides.flip || overrides.distort || overrides.rising_resolution || overrides.dropout)
      fail<InputError>(
          "--flip, --distort, --rising-resolution and --dropout are not for sound or sensors; --shift and "
          "--erase are");
  }
  void use_sgd(Recipe& recipe) const override { picture_classification().use_sgd(recipe); }
  Baseline baseline(const Graph& graph) const override {
    return {"ds-cnn", ds_cnn(graph[0].framing.front_end.value(), graph.task().classes)};
  }

  /// A recurrent network over a window needs little memory.
  int micro_batch(const Recipe& recipe, const Graph& graph, int /*examples*/, const MemoryLimits& limits,
                  const Observer& observer) const override {
    return graph.states().empty()
               ? picture_classification().micro_batch(recipe, graph, recipe.batch, limits, observer)
               : limits.micro_batch.value_or(0);
  }
  std::int64_t memory_for_one(const Graph& graph) const override {
    return graph.states().empty() ? picture_classification().memory_for_one(graph)
                                  : peak_activations(graph) * graph.task().input.runs_per_answer();
  }
  double training_macs_per_second() const override {
    return picture_classification().training_macs_per_second();
  }
  TrainableMacs trainable_macs(double total_macs, int examples) const override {
    return picture_classification().trainable_macs(total_macs, examples);
  }
};

}  // namespace

Recipe signal_recipe() {
  // AdamW, and Muon for the convolutions' weights.
  return {.batch = 64,
          .ghost_batch = 32,
          .epochs = 60,
          .optimiser = {.method = Method::adamw,
                        .weight_decay = 0.05F,
                        .max_gradient_norm = 2,
                        .muon_rate_multiple = 1.5F},
          .schedule = {.peak = 0.006, .warm_up = 0.05},
          .augmentation = {.erase = 0.5F},
          .label_smoothing = 0.1F,
          .precision = Precision::bf16};
}

const TaskKind& signal_classification() {
  static const SignalClassification kind;
  return kind;
}

}  // namespace snug
