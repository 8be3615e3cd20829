#include <fmt/format.h>

#include <snug/apps/terminal.hpp>
#include <snug/apps/training.hpp>
#include <snug/nn/graph/files.hpp>

namespace snug {

Recipe recipe_for(const Graph& graph, const Data& data, RunOptions& run, Recipe (*published)()) {
  const Task task = graph.task();
  Recipe recipe = published   ? published()
                  : task.text ? short_text_recipe()
                              : short_recipe(task.input, data.size(), run.batch);
  recipe = run.adjust(recipe, task);  // first, so that a wrong option is refused before the mirror test
  if (!published && !task.text) recipe.augmentation.flip = run.mirrors(data);
  run.fit_in_memory(recipe, graph, data.size(), ForwardOptions{}.activation_bytes);
  return recipe;
}

TrainingResult train_in_view(const Graph& graph, const Data& data, const TrainingSettings& settings,
                             const RunFolder& folder) {
  Progress progress("training", "steps", settings.duration.seconds);
  std::string metrics;
  const auto on_step = [&](const Position& position, int steps, float loss) {
    progress.update(position.fraction(), steps, fmt::format("loss {:.3f}", loss));
  };
  const auto on_round = [&](const TrainingRound& round) {
    Json line{{"steps", round.steps}, {"epochs", round.epochs}, {"rate", round.rate}, {"loss", round.loss}};
    if (round.validation) {
      line[score_key(Summary::validation, graph.task())] = *round.validation;
      progress.note(fmt::format("epoch {:5.1f}  loss {:.3f}  validation {}", round.epochs, round.loss,
                                format_score(graph.task(), *round.validation)));
    }
    metrics += to_text(line) + '\n';
  };
  TrainingResult result = train(graph, data.examples(graph[0].shape), settings, {on_step, on_round});
  write_file(folder / metrics_file, metrics);
  return result;
}

}  // namespace snug
