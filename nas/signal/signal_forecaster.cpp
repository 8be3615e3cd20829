// A rule of thumb for the log odds of an error on sound or sensors. Its constants are set by hand, from short
// trainings. Data sets differ too much for more, so it only picks sensible shapes, and trials choose among
// them.
#include <algorithm>
#include <cmath>

#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/signal/signal_forecaster.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/signal/signal_task.hpp>

namespace snug {
namespace {

double macs_per_answer(const Graph& graph) {
  return static_cast<double>(count(graph).macs) * graph.task().input.runs_per_answer();
}

/// What a convolutional network loses by seeing too little of the window at once, by having few layers, and
/// by a narrow one.
double shape_penalty(const Graph& graph) {
  constexpr double for_reach = 0.3, for_depth = 0.25, for_narrowness = 6;
  constexpr double usual_layers = 7;
  const bool has_maps = graph[0].shape.height > 1;
  const auto frames_of = [=](const MapShape& map) { return has_maps ? map.height : map.width; };
  const double frames = frames_of(graph[0].shape);
  double reach = 1, layers = 0, inverse_widths = 0;
  for (const Layer& layer : graph.layers()) {
    if (!layer.has_weights() || layer.kind == LayerKind::linear) continue;
    reach += ((has_maps ? layer.window.size.rows : layer.window.size.columns) - 1) * frames /
             frames_of(graph.input_shape(layer));
    if (layer.kind != LayerKind::convolution) continue;
    ++layers;
    // A map's channels are repeated for each band.
    inverse_widths += 1 / (layer.shape.channels * std::sqrt(has_maps ? layer.shape.width : 1));
  }
  return for_reach * std::pow(std::log(reach / frames), 2) +
         for_depth * std::pow(std::log(layers / usual_layers), 2) + for_narrowness * inverse_widths / layers;
}

class SignalForecaster final : public Forecaster {
 public:
  SignalForecaster(const SignalExamples& examples, const Recipe& recipe)
      : examples_(examples),
        batch_(recipe.batch),
        held_out_(examples.store->examples_in(validation_part)),
        steps_per_epoch_(Learner::make(data_for({}), recipe, {}, Random(0))->sizes().steps_per_epoch) {}

  Facts facts() const override {
    return {.steps_per_epoch = steps_per_epoch_,
            .min_trial_steps = 400,
            .usual_deviation = 0.25,
            .trial_deviation = 0.2,
            .grows_samples = true};
  }

  double loss(const Graph& graph, double steps, bool /*is_trial*/) const override {
    constexpr double usual = -3, for_parameters = 0.05, for_macs = 0.25, for_detail = 0.15, for_maps = -0.3,
                     for_cell = 0.85, for_node = 0.03, for_lower_rate = 0.15;
    constexpr double usual_parameters = 3e4, usual_macs = 1e6, usual_features = 1500, examples_to_learn = 1e5;
    const FrontEnd& front_end = graph[0].framing.front_end.value();
    const Layer* cell = recurrent_cell(graph);
    const double lasting =
        usual - for_parameters * std::log(static_cast<double>(count(graph).parameters) / usual_parameters) -
        for_macs * std::log(macs_per_answer(graph) / usual_macs) -
        for_detail *
            std::min(0.0, std::log(static_cast<double>(front_end.window().count()) / usual_features)) +
        (graph[0].shape.height > 1 ? for_maps : 0) +
        (cell ? for_cell + for_node * cell->cell.size() : shape_penalty(graph));
    const double lost_band = front_end.rate < examples_.store->usual().rate ? for_lower_rate : 0;
    return lasting + lost_band + std::log1p(std::sqrt(examples_to_learn / (steps * batch_)));
  }
  float score_of(double loss) const override { return static_cast<float>(accuracy_of(loss)); }
  double loss_of(float accuracy) const override { return log_odds_of(accuracy, held_out_); }
  double variance_of(double loss) const override {
    return 1 / (held_out_ * accuracy_of(loss) * (1 - accuracy_of(loss)));
  }

  /// That of a picture network, with the augmentation of each feature.
  double step_cost(const Graph& graph) const override {
    constexpr double per_feature = 1e-5, per_recurrent_mac = 2e-7;
    const double drawing =
        per_feature * batch_ * static_cast<double>(graph[0].framing.front_end->window().count());
    return drawing + (recurrent_cell(graph) ? per_recurrent_mac * batch_ * macs_per_answer(graph)
                                            : snug::step_cost(graph, batch_));
  }

  /// The family and the front end.
  Outline outline(const Graph& graph) const override {
    const FrontEnd& front_end = graph[0].framing.front_end.value();
    const Layer* cell = recurrent_cell(graph);
    return {cell ? 2 + cell->cell.size() : graph[0].shape.height > 1, front_end.window().count(),
            std::lround(front_end.rate)};
  }

  Dataset data_for(const Graph& /*graph*/) const override { return {signal_classification(), examples_}; }

 private:
  SignalExamples examples_;
  int batch_, held_out_, steps_per_epoch_;
};

}  // namespace

std::unique_ptr<Forecaster> signal_forecaster(const SignalExamples& examples, const Recipe& recipe) {
  return std::make_unique<SignalForecaster>(examples, recipe);
}

}  // namespace snug
