#include <fmt/format.h>

#include <snug/apps/commands.hpp>
#include <snug/apps/network.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/units.hpp>
#include <snug/nn/forward.hpp>
#include <snug/nn/graph/files.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {
namespace {

constexpr const char *model_file = "model.safetensors", *metrics_file = "metrics.jsonl";

/// Shows progress, and collects a line of `metrics` for each round.
TrainingResult train_in_view(const Graph& graph, const Dataset& data, const TrainingSettings& settings,
                             std::string& metrics) {
  Progress progress("training", "steps", settings.duration.seconds);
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
  return train(graph, data, settings, {on_step, on_round});
}

class Train final : public Command {
 public:
  About about() const override {
    return {
        "train", "Train a network from scratch",
        "snug train runs/search/architecture.json --data cifar-10-batches-bin --time 10m --out runs/train"};
  }

  std::vector<Option> options() override {
    return join({network_.options(false),
                 run_.options(),
                 {choice_option("--preset", {"paper"}, preset_,
                                "The network's published recipe instead of the one for short runs")}});
  }

  void run(const Given& given) override {
    const Blueprint network = network_.blueprint();
    Data data(run_.data, network.text);
    const double test_size = data.load_test();
    const Task& task = data.task();
    const bool paper = preset_ == "paper";
    const Graph graph = network.build(task, paper ? Purpose::training : Purpose::inference);
    Recipe recipe = paper       ? network.published_recipe()
                    : task.text ? short_text_recipe()
                                : short_recipe(task.input, run_.batch);
    recipe = run_.adjust(recipe, task);
    run_.fit_in_memory(recipe, graph, data.size(), ForwardOptions{}.activation_bytes);
    const TrainingSettings settings{recipe, run_.remaining(recipe.epochs), run_.seed, test_size};

    const Json inputs{{"data", data.checksum()}, {"graph", checksum(to_text(graph_to_json(graph)))}};
    RunFolder folder(run_.out, "train", given, inputs, {model_file, metrics_file});
    if (folder.finished()) return folder.finished()->print(run_.json);

    std::string metrics;
    const TrainingResult result = train_in_view(graph, data.examples(), settings, metrics);
    save_model(result.model, folder / model_file);
    write_file(folder / metrics_file, metrics);

    Summary summary;
    data.add_test_score(summary, result.model, recipe.micro_batch > 0 ? recipe.micro_batch : result.batch);
    summary.add_score(Summary::validation, task, result.validation);
    const Objective host{host_device()};
    summary.add_costs(cost(result.model.graph, host.device), host);
    run_.describe(summary, recipe, result.round_steps, result.step_ms);
    summary.json.update({{"batch", result.batch}, {"model", (folder / model_file).string()}});
    summary.row("next", "snug predict " + shell_quoted(folder / model_file) +
                            (task.text ? " --text WORDS" : " PICTURE..."));
    folder.finish(summary);
    summary.print(run_.json);
  }

 private:
  NetworkOptions network_;
  RunOptions run_;
  std::string preset_;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace snug
