// The task of classifying pictures.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <snug/data/picture_file.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/novelty/learning.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/tasks/picture_data.hpp>
#include <snug/nn/tasks/picture_learner.hpp>
#include <snug/nn/tasks/picture_score.hpp>
#include <snug/nn/train/camera_test.hpp>
#include <snug/nn/train/mirror_test.hpp>
#include <snug/nn/train/shift_test.hpp>
#include <snug/nn/train/training_plan.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {
namespace {

/// Whether the run is long enough to spare the mirror test its steps.
bool can_test_mirroring(const Duration& duration) {
  constexpr double shortest_seconds = 10, max_share_of_time = 0.1;
  if (duration.seconds == 0)
    return duration.steps.empty() ||
           std::accumulate(duration.steps.begin(), duration.steps.end(), 0.0) >= 2 * mirror_test_steps;
  return duration.seconds >= shortest_seconds &&
         mirror_test_macs / picture_classification().training_macs_per_second() <=
             max_share_of_time * duration.seconds;
}

/// Moves validation pictures into training, until about `count` are left. Copies of a picture, and the
/// repeats that balance the classes, stay together.
TrainingData hold_out_fewer(const TrainingData& data, int count) {
  const ImageSet& images = *data.validation.images;
  std::map<int, int> group_sizes;
  for (const int index : data.validation.indices) ++group_sizes[images.group_of(index)];
  std::set<int> kept_groups;
  for (int kept = 0; const int index : data.validation.indices) {
    const int group = images.group_of(index);
    if (kept < count && kept_groups.insert(group).second) kept += group_sizes[group];
  }
  TrainingData fewer{data.train, {&images}};
  for (const int index : data.validation.indices)
    (kept_groups.contains(images.group_of(index)) ? fewer.validation : fewer.train).indices.push_back(index);
  return fewer;
}

class Pictures final : public TaskData {
 public:
  Pictures(const DataSource& source, const Observer& observer, const HeightChooser& choose)
      : TaskData(observer),
        path_(source.path),
        are_photos_(source.looks_like_photos()),
        sets_(read_pictures(source, choose, observer)) {
    if (std::ranges::min(sets_.train.labels) == std::ranges::max(sets_.train.labels))
      fail<InputError>(path_, ": every training picture has the same label; at least two classes are needed");
    split_ = hold_out_validation(sets_.train);
  }

  Task task() const override {
    const ImageSet& train = sets_.train;
    const MapShape shape =
        sets_.heights.size() == 1 ? at_resolution(train.shape, sets_.heights[0]) : train.shape;
    return {{shape, train.framing}, static_cast<int>(train.classes.size())};
  }
  const std::vector<std::string>& labels() const override { return sets_.train.classes; }
  int size() const override { return split_.train.size(); }
  Dataset examples() const override { return split_; }
  Dataset examples_for(const Graph& graph, std::optional<int> max_held_out) const override {
    const TrainingData split = max_held_out ? hold_out_fewer(split_, *max_held_out) : split_;
    return TrainingData{split.train.at_size(graph[0].shape), split.validation.at_size(graph[0].shape)};
  }
  std::vector<int> resolutions() const override { return sets_.heights; }
  std::uint32_t checksum() const override { return snug::checksum(sets_.train); }

  double load_test() override {
    if (sets_.test.size() == 0) sets_.test = read_test_split(path_, sets_.train, observer_);
    return 1.0 * sets_.test.size() / split_.validation.size();
  }

  void announce() const override {
    if (!sets_.class_line.empty()) observer_.note(sets_.class_line);
  }

  void choose_augmentation(RecipeOverrides& overrides, const Duration& of_run,
                           const RecordedAnswer& once) const override {
    if (!overrides.flip) {
      const std::optional<bool> found = once("flip", [&]() -> std::optional<bool> {
        if (!can_test_mirroring(of_run)) return std::nullopt;
        return mirroring_keeps_labels(split_, mirror_test_steps);
      });
      overrides.flip = found.value_or(false);
      if (found)
        observer_.note(
            *found ? "Mirrored pictures keep their labels, so training uses them."
                   : "Mirroring may change the labels, so training does without; --flip yes overrides that.");
    }
    if (!overrides.shift) {
      overrides.shift = shifting_keeps_labels(split_.train);
      if (!*overrides.shift)
        observer_.note(
            "Some classes differ by position, so training does not shift pictures; --shift yes overrides "
            "that.");
    }
    const int channels = sets_.train.shape.channels;
    if (!overrides.camera && overrides.distort.value_or(are_photos_) && (channels == 1 || channels == 3))
      overrides.camera = overrides.distort ? CameraEffects::usual() : effects_that_keep_labels(split_.train);
  }

  double test_score(const Model& model, int batch) const override {
    return headline_accuracy(model, {sets_.test, path_, batch}, observer_);
  }
  void add_test_score(Summary& summary, const Model& model, int batch) const override {
    add_accuracy(summary, model, {sets_.test, path_, batch}, observer_);
  }
  Model quantised(const Model& model, const QuantiseSettings& settings) const override {
    const Model small = quantise(model, split_.train.at_size(model.graph[0].shape), settings);
    return model.novelty_test ? completed(small) : small;
  }
  Model completed(Model model) const override {
    model.novelty_test = learn_novelty_test(model, Subset::whole(sets_.train.at_size(model.graph[0].shape)));
    return model;
  }
  void review_training(Summary& summary, const Model& model) const override {
    add_training_review(summary, model, split_);
  }

 private:
  std::uint32_t test_checksum() const override { return snug::checksum(sets_.test); }
  std::string contents() const override {
    return fmt::format("{} pictures in {} classes", with_commas(sets_.train.size() + sets_.test.size()),
                       labels().size());
  }

  std::string path_;
  bool are_photos_;
  PictureData sets_;
  TrainingData split_;
};

class UnseenPictures final : public TestData {
 public:
  UnseenPictures(const DataSource& source, const Model& model, const Observer& observer)
      : TestData(observer), path_(source.path), sets_(read_unseen_pictures(source, model, observer)) {}

  double test_score(const Model& model, int batch) const override {
    return headline_accuracy(model, {sets_.test, path_, batch}, observer_);
  }
  void add_test_score(Summary& summary, const Model& model, int batch) const override {
    add_accuracy(summary, model, {sets_.test, path_, batch}, observer_);
  }

  /// Calibration looks at no label, so pictures that are scored can serve where there are too few others.
  Model quantised(const Model& model, const QuantiseSettings& settings) const override {
    constexpr int min_to_calibrate = 16;
    const bool on_seen = sets_.train.size() >= std::min(min_to_calibrate, sets_.test.size());
    if (!on_seen)
      observer_.note(
          "These pictures are new to the model, so they serve both to calibrate it and to score it.");
    Model small = quantise(model, Subset::whole(on_seen ? sets_.train : sets_.test).balanced(), settings);
    if (model.novelty_test && has_seen_every_class(model))
      small.novelty_test = learn_novelty_test(small, Subset::whole(sets_.train));
    return small;
  }

 private:
  /// Whether enough of the model's own pictures are here to learn its novelty test again.
  bool has_seen_every_class(const Model& model) const {
    constexpr int min_per_class = 10;
    std::vector<int> counts(sets_.train.classes.size());
    for (const int label : sets_.train.labels) ++counts[label];
    return std::ranges::count_if(counts, [](int count) { return count >= min_per_class; }) >=
           std::ssize(model.labels);
  }

  std::string path_;
  PictureData sets_;
};

/// Times a small separable network on blank pictures.
double time_picture_training() {
  constexpr int count = 64, many_pictures = 1 << 20;
  const MapShape shape{16, 16, 3};
  const ImageSet pictures{.shape = shape,
                          .pixels = std::vector<std::uint8_t>(count * shape.count()),
                          .labels = std::vector<int>(count),
                          .classes = {"0", "1"}};
  const CompactNetwork network{.resolution = shape.height,
                               .stem_width = 24,
                               .stem_stride = 1,
                               .stages = {{BlockKind::separable, 3, 64}}};
  const Recipe recipe = short_recipe(shape, many_pictures);
  const Subset all = Subset::whole(pictures);
  const Graph graph = build_compact(network, {shape, 2});
  return recipe.batch * static_cast<double>(snug::count(graph).macs) /
         step_seconds(graph, TrainingData{all, all}, recipe);
}

TaskTraits picture_traits() {
  const Metric accuracy{.name = "accuracy",
                        .higher_is_better = true,
                        .is_percentage = true,
                        .reward = [](double score, double, std::optional<double>) { return score; }};
  return {.model_noun = "a picture model",
          .metric = accuracy,
          .default_parameters = 1e5,
          .default_macs = 1e7,
          .max_macs = 5e7,
          .reuses_weights = true,
          .has_input_size = true,
          .has_tflite = true,
          .options_for_speed = "--resolution or --batch",
          .predict_arguments = "PICTURE..."};
}

class PictureClassification final : public TaskKind {
 public:
  PictureClassification() : TaskKind(picture_traits()) {}

  bool recognises(const Task& /*task*/) const override { return true; }
  bool recognises(const DataSource& /*source*/) const override { return true; }

  /// CIFAR-10's: 32x32 RGB in 10 classes.
  Task usual_task(const DataSource& source) const override {
    const InputOptions& input = source.input;
    const int height = input.height > 0 ? input.height : Task{}.input.height;
    const int usual_width =
        input.camera && !input.square ? at_resolution(*input.camera, height).width : height;
    return {{height, input.width > 0 ? input.width : usual_width, input.grey ? 1 : 3}};
  }

  std::unique_ptr<TaskData> load(const DataSource& source, const Observer& observer,
                                 const HeightChooser& choose) const override {
    return std::make_unique<Pictures>(source, observer, choose);
  }
  std::unique_ptr<TestData> load_unseen(const DataSource& source, const Model& model,
                                        const Observer& observer) const override {
    return std::make_unique<UnseenPictures>(source, model, observer);
  }

  void read_data_as_for(const Model& model, DataSource& source) const override {
    source.input = source.input.or_else(InputOptions::of(model.graph.task().input));
  }

  /// The pixels of the picture file `example`, at the model's size.
  std::string firmware_input(const Model& model, const std::string& example) const override {
    const Picture picture = parse_file(
        example, [&](const std::string& bytes) { return decode_for(bytes, model.graph.task().input); },
        largest_data_file);
    return {picture.pixels.begin(), picture.pixels.end()};
  }

  std::string describe_input(const Task& task) const override {
    constexpr std::array views{"the centre of each picture", "each whole picture",
                               "each whole picture, on black"};
    const InputShape& input = task.input;

    std::string text =
        fmt::format("{}x{} {}, from {}", input.width, input.height, input.channels == 1 ? "grey" : "colour",
                    views[static_cast<int>(input.framing.frame)]);
    if (const ValueRange range = input.framing.range; range != ValueRange{})
      text += fmt::format("; 16-bit values from {} to {}", range.low, range.high);
    return text;
  }

  std::unique_ptr<Learner> learner(const Dataset& data, const Recipe& recipe, const ForwardOptions& options,
                                   Random random) const override {
    return std::make_unique<PictureLearner>(data.as<TrainingData>(), recipe, options, random);
  }
  Recipe default_recipe(const Task& task, int examples, std::optional<int> batch) const override {
    return short_recipe(task.input, examples, batch);
  }
  void refuse_foreign(const RecipeOverrides& overrides) const override {
    if (overrides.dropout) fail<InputError>("--dropout is for text");
  }
  /// The usual learning rate and weight decay on CIFAR-10.
  void use_sgd(Recipe& recipe) const override {
    recipe.optimiser = {.weight_decay = 5e-4F, .max_gradient_norm = 5};
    recipe.schedule.peak = 0.1;
  }
  Baseline baseline(const Graph& graph) const override { return {"resnet-8", resnet_8(graph.task())}; }

  int micro_batch(const Recipe& recipe, const Graph& graph, int examples, const MemoryLimits& limits,
                  const Observer& observer) const override {
    const int whole = std::min(recipe.batch, examples),
              wanted = std::min(limits.micro_batch.value_or(whole), whole);
    const int samples =
        samples_that_fit(graph, wanted, limits.activation_bytes, limits.available_bytes, recipe.precision);
    set_threads(
        threads_that_fit(graph, samples, limits.activation_bytes, limits.available_bytes, recipe.precision));
    if (samples < wanted) {
      const std::int64_t needed =
          training_bytes(graph, wanted, limits.activation_bytes, planned_threads, recipe.precision);
      observer.note(
          fmt::format("A batch of {} would take {} of the {} available, so it runs {} pictures at a time.",
                      wanted, format_bytes(static_cast<double>(needed)),
                      format_bytes(static_cast<double>(limits.available_bytes)), samples));
    }
    return samples < whole ? samples : 0;
  }

  std::int64_t memory_for_one(const Graph& graph) const override {
    return TrainingPlan(graph, 1, std::numeric_limits<std::int64_t>::max()).saved_bytes +
           peak_activations(graph);
  }

  double training_macs_per_second() const override {
    static const double speed = time_picture_training();
    return speed;
  }

  /// A network should see each picture a few times, and enough pictures in all however small the set is. This
  /// only centres the space, within which the forecast weighs size against steps.
  TrainableMacs trainable_macs(double total_macs, int examples) const override {
    constexpr double epochs = 6, min_pictures_seen = 6e4, lowest_limit = 5e5;
    const double affordable = total_macs / std::max(epochs * examples, min_pictures_seen);
    return {affordable, std::max(nearest_power_of_two(affordable), lowest_limit)};
  }
};

}  // namespace

const TaskKind& picture_classification() {
  static const PictureClassification kind;
  return kind;
}

Dataset::Dataset(TrainingData pictures) : Dataset(picture_classification(), std::move(pictures)) {}

}  // namespace snug
