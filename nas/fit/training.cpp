#include <fmt/format.h>

#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/training.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nn/io/files.hpp>

namespace snug {

namespace {

std::string to_lines(std::span<const TrainingRound> rounds, const Task& task) {
  std::string lines;
  for (const TrainingRound& round : rounds) {
    Json line{{"steps", round.steps}, {"epochs", round.epochs}, {"rate", round.rate}, {"loss", round.loss}};
    if (round.validation) line[score_key(Summary::validation, task)] = *round.validation;
    lines += to_text(line) + '\n';
  }
  return lines;
}

TrainingResult train_in_view(const Graph& graph, const Data& data, const TrainingSettings& settings,
                             const RunFolder& folder) {
  const Task task = graph.task();
  Progress progress("training", "steps", settings.duration.seconds);
  BestScore best(task);
  Stopwatch since_metrics;
  const auto on_step = [&](const Position& position, int steps, float loss) {
    progress.update(position.fraction(), steps, fmt::format("{}  loss {:.3f}", best.text("best"), loss));
  };
  const auto on_round = [&](std::span<const TrainingRound> rounds) {
    for (const TrainingRound& round : rounds) best.add(round.validation);
    if (const TrainingRound& last = rounds.back(); last.validation)
      say(fmt::format("epoch {:5.1f}  loss {:.3f}  validation {}", last.epochs, last.loss,
                      format_score(task, *last.validation)));
    if (!is_leader() || since_metrics.seconds() < 10) return;
    write_file(folder / metrics_file, to_lines(rounds, task));  // for a report in the meantime
    since_metrics = {};
  };
  return train(graph, data.examples(graph[0].shape), settings, {on_step, on_round, warn});
}

Recipe plain_recipe(const Task& task, const Data& data, const RunOptions& run, Recipe (*published)()) {
  return run.adjust(published   ? published()
                    : task.text ? short_text_recipe()
                                : short_recipe(task.input, data.size(), run.batch),
                    task);
}

}  // namespace

void require_time_to_train(const Graph& graph, const Data& data, const RunOptions& run,
                           const RunFolder& folder, double scoring_to_follow, Recipe (*published)()) {
  if (run.duration.seconds == 0 || folder.has_begun()) return;
  const double least = json_from_leader([&] {
    Recipe recipe = plain_recipe(graph.task(), data, run, published);
    recipe.micro_batch =
        run.micro_batch_within_memory(recipe, graph, data.size(), ForwardOptions{}.activation_bytes);
    return least_training_seconds(graph, data.examples(graph[0].shape),
                                  {.recipe = recipe, .scoring_to_follow = scoring_to_follow});
  });
  if (least > run.duration.seconds) run.refuse_time(least, graph.task());
}

Recipe recipe_for(const Graph& graph, const Data& data, RunOptions& run, RunFolder& folder,
                  Recipe (*published)()) {
  const Task task = graph.task();
  Recipe recipe = plain_recipe(task, data, run, published);
  if (!published && !task.text) run.keep_labels(recipe.augmentation, data, folder);
  recipe.micro_batch = folder.once("micro_batch", [&] {
    return run.micro_batch_within_memory(recipe, graph, data.size(), ForwardOptions{}.activation_bytes);
  });
  return recipe;
}

TrainingResult train_into(RunFolder& folder, const std::string& name, const Graph& graph, const Data& data,
                          TrainingSettings settings) {
  if (!folder.has(name) || !folder.has_recorded("training")) {
    settings.checkpoints = folder.checkpoints();
    const TrainingResult result = train_in_view(graph, data, settings, folder);
    dismiss_others();
    write_file(folder / metrics_file, to_lines(result.rounds, graph.task()));
    save_model(result.model, folder / name);
    folder.record("training", {{"validation", result.validation},
                               {"batch", result.batch},
                               {"round_steps", result.round_steps},
                               {"step_ms", result.step_ms},
                               {"setbacks", result.setbacks}});
  }
  dismiss_others();
  const Json done = folder.once("training", {});
  return {load_model(folder / name), done.at("validation"), done.at("batch"),
          done.at("round_steps"),    done.at("step_ms"),    {},
          done.at("setbacks")};
}

void add_input(Summary& summary, const Task& task) {
  if (task.text) return;
  constexpr std::array views{"the centre of each picture", "each whole picture",
                             "each whole picture, on black"};
  const InputShape& input = task.input;
  add_input(summary.json, input);
  std::string text =
      fmt::format("{}x{} {}, from {}", input.width, input.height, input.channels == 1 ? "grey" : "colour",
                  views[static_cast<int>(input.framing.frame)]);
  if (const ValueRange range = input.framing.range; range != ValueRange{})
    text += fmt::format("; 16-bit values from {} to {}", range.low, range.high);
  summary.row("input", text);
}

std::string predict_command_for(const RunFolder& folder, const Task& task) {
  return "snug predict " + shell_quoted(folder / model_file) + (task.text ? " --text WORDS" : " PICTURE...");
}

}  // namespace snug
