#include <algorithm>

#include <fmt/format.h>

#include <snug/nn/io/front_end_json.hpp>
#include <snug/nn/language/int8_weights.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/signal/signal_data.hpp>
#include <snug/nn/signal/signal_novelty.hpp>
#include <snug/nn/signal/signal_reading.hpp>
#include <snug/nn/signal/signal_task.hpp>
#include <snug/nn/tasks/picture_score.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// `model` with a row of its last layer for each of `classes`: its own for a name that it has, and else
/// zeros.
Model with_classes(Model model, const std::vector<std::string>& classes) {
  const int last = model.graph.outputs()[0], count = static_cast<int>(classes.size());
  for (const ParameterSpec& spec : model.graph.parameters(model.graph[last])) {
    const Tensor rows = Tensor::zeros(spec.shape.with(0, count));
    for (int row = 0; row < count; ++row) {
      const auto known = std::ranges::find(model.labels, classes[row]);
      if (known != model.labels.end())
        rows.narrow(0, row, 1).assign(
            model.weights.at(spec.name).narrow(0, static_cast<int>(known - model.labels.begin()), 1));
    }
    model.weights[spec.name] = rows;
  }
  model.graph = model.graph.edited([&](int index, Layer& layer) {
    if (index == last) layer.shape.channels = count;
  });
  model.labels = classes;
  return model;
}

/// It serves a trained model too, which then finds all that it has seen in the training split.
class Signals final : public TaskData {
 public:
  Signals(SignalStore store, std::string path, const Observer& observer)
      : TaskData(observer), store_(std::move(store)), path_(std::move(path)) {}

  Task task() const override {
    Task task{store_.usual().window(), static_cast<int>(labels().size())};
    task.input.framing.front_end = store_.usual();
    return task;
  }
  const std::vector<std::string>& labels() const override { return store_.set().classes; }
  int size() const override { return store_.examples_in(train_part); }
  Dataset examples() const override { return {signal_classification(), SignalExamples{&store_}}; }
  /// People are held out whole, and one more to learn from is worth more than a curve to watch.
  Dataset examples_for(const Graph& /*graph*/, std::optional<int> max_held_out) const override {
    return {signal_classification(), SignalExamples{.store = &store_, .holds_out = !max_held_out}};
  }
  double load_test() override {
    return 1.0 * store_.examples_in(test_part) / store_.examples_in(validation_part);
  }
  double seconds_to_judge() const override { return 2; }

  double test_score(const Model& model, int batch) const override {
    return headline_accuracy(model, {store_.windows_for(model.graph, test_part), path_, batch}, observer_);
  }
  void add_test_score(Summary& summary, const Model& model, int batch) const override {
    add_accuracy(summary, model, {store_.windows_for(model.graph, test_part), path_, batch}, observer_);
    const FrontEnd& front_end = model.graph[0].framing.front_end.value();
    summary.json["front_end"] = front_end_to_json(front_end);
    summary.row("input", to_string(front_end));
  }
  void review_training(Summary& summary, const Model& model) const override {
    add_training_review(summary, model, {Subset::whole(store_.windows_for(model.graph, train_part))});
  }

  Model completed(Model model) const override {
    model.novelty_test = learn_signal_novelty_test(model, store_);
    return model;
  }
  /// Calibration looks at no label, so the test windows can serve where there are too few others.
  Model quantised(const Model& model, const QuantiseSettings& settings) const override {
    constexpr int enough_to_calibrate = 16;
    const bool on_seen = size() >= std::min(enough_to_calibrate, store_.examples_in(test_part));
    Model small =
        model.graph.states().empty()
            ? quantise(
                  model,
                  Subset::whole(store_.windows_for(model.graph, on_seen ? train_part : test_part)).balanced(),
                  settings)
            : with_int8_weights(model);
    return model.novelty_test && on_seen ? completed(std::move(small)) : small;
  }
  Model to_continue(const Model& model) const override {
    if (model.graph.is_int8())
      fail<InputError>(
          "--from: an int8 model cannot go on learning; name its run's folder, which has it in float32 too");
    return with_classes(with_float_weights(model), labels());
  }

  std::uint32_t checksum() const override { return checksum_of_splits(false); }

 private:
  std::uint32_t test_checksum() const override { return checksum_of_splits(true); }

  std::uint32_t checksum_of_splits(bool of_test) const {
    std::vector<Fingerprint> values{fingerprint(to_text(front_end_to_json(store_.usual())))};
    for (const Recording& own : store_.set().recordings) {
      if ((own.part == test_part) == of_test)
        values.insert(values.end(), {own.fingerprint, static_cast<Fingerprint>(own.label), own.part});
    }
    for (const Recording& noise : store_.set().noise) values.push_back(noise.fingerprint);
    return checksum_of(values);
  }

  std::string contents() const override {
    return fmt::format("{} recordings in {} classes", with_commas(std::ssize(store_.set().recordings)),
                       labels().size());
  }

  SignalStore store_;
  std::string path_;
};

}  // namespace

std::unique_ptr<TaskData> load_signals(const DataSource& source, const Observer& observer) {
  return std::make_unique<Signals>(read_signals(source, observer), source.path, observer);
}

std::unique_ptr<TestData> load_unseen_signals(const DataSource& source, const Model& model,
                                              const Observer& observer) {
  return std::make_unique<Signals>(read_unseen_signals(source, model, observer), source.path, observer);
}

}  // namespace snug
