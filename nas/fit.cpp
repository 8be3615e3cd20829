#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/nas/devices/firmware.hpp>
#include <snug/nas/fit.hpp>
#include <snug/nas/fit/delivery.hpp>
#include <snug/nas/fit/run_files.hpp>
#include <snug/nas/fit/searching.hpp>
#include <snug/nas/fit/summary/advice.hpp>
#include <snug/nas/fit/training.hpp>
#include <snug/nas/fit/transfer.hpp>
#include <snug/nn/pretrained/fine_tuning.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr double default_seconds = 600;
/// Once the network is chosen, so many validation pictures are enough to watch its training by.
constexpr int held_out_after_search = 1000;
/// Quantising and exporting take about as long as scoring the validation data this many times.
constexpr double delivery_in_validations = 2;

/// Writes again the exports that have been deleted since the run finished.
void restore_exports(const RunFolder& folder, const Summary& finished, const Objective& objective,
                     const Observer& observer) {
  const auto is_missing = [&](const Json& file) { return !exists(folder / file.get<std::string>()); };
  if (std::ranges::none_of(finished.json.at("files"), is_missing)) return;
  const Model model = load_model(folder / model_file);
  write_exports(objective.device.int8 ? load_model(folder / float_file) : model, model,
                spending_spare_flash(objective, model.graph).device.c_options, folder / "");
  observer.note("Wrote the exports that were missing.");
}

/// The summary is all that a finished run keeps, so a new result and an earlier one both come from it.
RunResult result_of(const RunFolder& folder, const Summary& summary, const TaskData& data) {
  const Json& json = summary.json;
  const Metric& metric = metric_of(data.task());
  const auto score = [&](ScoredSplit split) {
    const Json value = json.value(metric.key(split), Json());
    return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
  };
  RunResult result{.folder = (folder / "").parent_path(),
                   .network = json.value("genotype", ""),
                   .metric = &metric,
                   .test_score = score(ScoredSplit::test),
                   .validation_score = score(ScoredSplit::validation),
                   .costs = costs_from_json(json),
                   .warnings = json.value("warnings", std::vector<std::string>()),
                   .summary = summary};
  if (json.contains("model")) result.model = folder / model_file;
  if (json.contains("genotype")) result.architecture = folder / architecture_file;
  for (const std::string& file : json.value("files", std::vector<std::string>())) {
    if (file != model_file) result.exports.push_back(folder / file);
  }
  return result;
}

RunResult earlier_result(const RunFolder& folder, const Summary& finished, const TaskData& data) {
  folder.restore_report();
  return result_of(folder, finished, data);
}

/// What `fit` trains, and how.
struct Course {
  Winner winner;
  Recipe recipe;
};

/// An earlier model as it is, with the labels of `examples`. Its steps are smaller, so that it keeps what
/// it knew.
Course continuation(const Model& earlier, const TaskData& examples, TrainingStep& training, const Run& run) {
  constexpr double share_of_rate = 0.3;
  const Model start = examples.to_continue(earlier);
  Recipe recipe = training.recipe_for(start.graph);
  if (!run.settings.recipe.learning_rate) recipe.schedule.peak *= share_of_rate;
  const Summary summary{{{"genotype", "that of " + run.settings.from}}};
  return {{.summary = summary, .graph = start.graph, .weights = start.weights}, recipe};
}

/// A cut of a pretrained network if there is one and it does best in the trials, or else the winner of a
/// search from scratch.
Course choose_course(const FitSettings& settings, Starts& starts, Searching& searching,
                     TrainingStep& training, Run& run, RunFolder& folder) {
  if (const Model* earlier = starts.continued()) {
    folder.resume();
    return continuation(*earlier, searching.data(), training, run);
  }
  if (starts.include_pretrained()) {
    Transfer transfer(starts, searching.data(), run, folder);
    if (!transfer.has_lost()) try {
        Winner cut = transfer.search(settings, searching.objective(), true);
        for (const std::string& line : cut.summary.lines) run.observer.note(line);
        const std::optional<Graph> rival =
            starts.include_scratch() ? std::optional(searching.quick_guess()) : std::nullopt;
        if (std::optional<Recipe> recipe =
                transfer.choose_recipe(training, searching.objective().device.int8, rival))
          return {std::move(cut), std::move(*recipe)};
        run.observer.note("Training from scratch does better on these photos.");
      } catch (const NothingFits&) {
        if (!starts.include_scratch()) throw;
        transfer.give_up();
        run.observer.note("No cut of a pretrained network meets the limits, so this trains from scratch.");
      }
  }
  Winner winner = searching.run(run.remaining());
  for (const std::string& line : winner.summary.lines) run.observer.note(line);
  Recipe recipe = training.recipe_for(winner.graph);
  return {std::move(winner), std::move(recipe)};
}

/// For a whole pretrained network, the largest height that is still quick to train at.
std::vector<int> height_for_uncut(const HeightRequest& request) {
  constexpr double max_pixels = 170 * 170;
  std::vector<int> heights = request.for_pretrained;
  while (heights.size() > 1 && at_resolution(request.task.input, heights.back()).pixels() >
                                   std::min(max_pixels, request.max_pixels))
    heights.pop_back();
  return {heights.back()};
}

}  // namespace

RunResult fit(const DataSource& data, const FitSettings& settings, const FitObserver& observer) {
  check_settings(settings);
  if (settings.run.duration.steps.size() > 1)
    fail<InputError>("--steps: fit takes one number; 'search' and 'train' repeat round_steps");
  Run run(settings.budget.seen_by_camera(data), settings.run, observer);
  if (is_unset(settings.run.duration)) run.settings.duration.seconds = default_seconds;
  run.settings.recipe.validation = run.settings.recipe.validation.value_or(held_out_after_search);
  RunFolder folder("fit", settings.run.command_line.value_or(options_for(data, settings)), run);
  Starts starts(settings, run, folder, true);
  Searching searching(settings, run, folder, starts, true);
  TaskData& examples = searching.data();
  const bool int8 = searching.objective().device.int8;
  // An int8 model is tested in both forms.
  TrainingStep training(examples, run, folder,
                        examples.load_test() * (int8 ? 2 : 1) + delivery_in_validations);
  if (const Model* earlier = starts.continued())
    require_within(searching.objective(), examples.to_continue(*earlier).graph);
  if (run.time_limit() && starts.include_scratch()) training.require_time_for(searching.first_guess());
  folder.claim(examples.identity(),
               {model_file, architecture_file, candidates_file, finalists_file, shared_weights_file,
                metrics_file, start_file, float_file, onnx_file, tflite_file, c_header, c_source});
  if (const std::optional<Summary>& finished = folder.finished()) {
    restore_exports(folder, *finished, searching.objective(), run.observer);
    return earlier_result(folder, *finished, examples);
  }

  const auto [winner, recipe] = choose_course(settings, starts, searching, training, run, folder);
  const Summary& found = winner.summary;
  const TrainingResult trained =
      training.train_into(int8 ? float_file : model_file, winner.graph, recipe, winner.weights);
  const Model model = int8 ? examples.quantised(trained.model, {}) : trained.model;
  if (int8) save_model(model, folder / model_file);
  const Objective objective = spending_spare_flash(searching.objective(), model.graph);
  const std::vector<std::string> files =
      write_exports(trained.model, model, objective.device.c_options, folder / "");

  Summary summary{.json = {{"search", found.json},
                           {"genotype", found.json["genotype"]},
                           {"model", (folder / model_file).string()},
                           {"files", files}},
                  .details = found.details};
  summary.row("network", found.json["genotype"]);
  if (examples.task().text && found.json.contains("size")) summary.row("size", found.json["size"]);
  examples.add_test_score(summary, model, recipe.micro_batch);
  if (int8)
    summary.add_float_score(metric_of(examples.task()),
                            examples.test_score(trained.model, recipe.micro_batch));
  add_start(summary, folder, model);
  add_validation_and_input(summary, trained);
  check_limits(summary, trained.model, model, objective, settings.measuring);
  add_advice(summary, trained.model, examples, run.observer);
  add_setbacks(summary, trained.setbacks);
  run.describe(summary, recipe, trained.round_steps, trained.step_ms);
  summary.row("files", fmt::format("{} in {}", fmt::join(files, ", "), (folder / "").string()));
  return result_of(folder, folder.finish(summary, predict_command_for(folder, examples.task())), examples);
}

RunResult search_run(const DataSource& data, const FitSettings& settings, const FitObserver& observer) {
  check_settings(settings);
  Run run(settings.budget.seen_by_camera(data), settings.run, observer);
  RunFolder folder("search", settings.run.command_line.value_or(options_for(data, settings)), run);
  Starts starts(settings, run, folder, false);
  if (starts.continued()) fail<InputError>("--from: such a model goes on as it is, with 'fit' or 'train'");
  Searching searching(settings, run, folder, starts, false);
  const TaskData& examples = searching.data();
  folder.claim(examples.identity(),
               {architecture_file, candidates_file, finalists_file, shared_weights_file});
  if (const std::optional<Summary>& finished = folder.finished())
    return earlier_result(folder, *finished, examples);

  const Summary summary =
      starts.include_pretrained()
          ? Transfer(starts, examples, run, folder).search(settings, searching.objective(), false).summary
          : searching.run(run.remaining()).summary;
  run.dismiss_other_ranks();
  const std::string next =
      "snug train " + shell_quoted(folder / architecture_file) + " --data " + shell_quoted(data.path);
  return result_of(folder, folder.finish(summary, next), examples);
}

RunResult train_run(const DataSource& data, const TrainRunSettings& settings, const FitObserver& observer) {
  check_settings(settings.run);
  const Blueprint& network = settings.network;
  Run run(data, settings.run, observer);
  if (run.settings.from.empty()) run.settings.from = network.from;
  CommandLine options = options_for(data, settings.run);
  if (settings.published_recipe) options["--preset"] = "paper";
  RunFolder folder("train", settings.run.command_line.value_or(options), run);
  run.data.input = run.data.input.or_else(network.input);
  Starts starts(run, folder);
  const bool fine_tunes = starts.include_pretrained();
  const Model* earlier = starts.continued();
  if (earlier && network.build) fail<InputError>("--from: such a model goes on as it is, so leave out ARCH");
  if (run.data.text.words == 0) run.data.text.words = network.vocabulary.value_or(0);
  if (!network.build && !fine_tunes && !earlier)
    fail<InputError>("train needs an architecture (ARCH), or a network to start --from");
  if (settings.published_recipe && (fine_tunes || earlier))
    fail<InputError>("--preset is for training from scratch");
  const TaskKind& kind = earlier ? kind_of(earlier->graph.task()) : *network.kind;
  const std::unique_ptr<TaskData> examples =
      kind.load(run.data, run.observer, network.build ? HeightChooser() : height_for_uncut);
  TrainingStep training(*examples, run, folder, examples->load_test(),
                        settings.published_recipe ? std::optional(network.published_recipe()) : std::nullopt);
  Json inputs = examples->identity();
  Graph graph;
  if (network.build) {
    graph =
        network.build(examples->task(), settings.published_recipe ? Purpose::training : Purpose::inference);
    training.require_time_for(graph);
    inputs["graph"] = checksum(to_text(graph_to_json(graph)));
  }
  folder.claim(inputs, {model_file, metrics_file, start_file});
  if (const std::optional<Summary>& finished = folder.finished())
    return earlier_result(folder, *finished, *examples);

  folder.resume();
  const auto course = [&]() -> Course {
    if (earlier) return continuation(*earlier, *examples, training, run);
    const Recipe recipe = fine_tunes ? Transfer(starts, *examples, run, folder).recipe_for(network, training)
                                     : training.recipe_for(graph);
    return {{.graph = fine_tunes ? recipe.fine_tuning->start.graph : graph}, recipe};
  };
  const auto [start, recipe] = course();

  examples->announce();
  const TrainingResult trained = training.train_into(model_file, start.graph, recipe, start.weights);

  Summary summary;
  examples->add_test_score(summary, trained.model,
                           recipe.micro_batch > 0 ? recipe.micro_batch : trained.batch);
  add_start(summary, folder, trained.model);
  add_validation_and_input(summary, trained);
  const Objective host{host_device()};
  add_costs(summary, cost(trained.model.graph, host.device), host);
  add_baseline(summary, kind.baseline(trained.model.graph), host.device);
  add_advice(summary, trained.model, *examples, run.observer);
  add_setbacks(summary, trained.setbacks);
  run.describe(summary, recipe, trained.round_steps, trained.step_ms);
  summary.json.update({{"batch", trained.batch}, {"model", (folder / model_file).string()}});
  summary.row("model", folder / model_file);
  return result_of(folder, folder.finish(summary, predict_command_for(folder, examples->task())), *examples);
}

}  // namespace snug
