#include <fmt/format.h>

#include <snug/apps/commands.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/pictures.hpp>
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
TrainingResult train_in_view(const Graph& graph, const TrainingData& data, const TrainingSettings& settings,
                             std::string& metrics) {
  Progress progress("training", "steps", settings.duration.seconds);
  const auto on_step = [&](const Position& position, int steps, float loss) {
    progress.update(position.fraction(), steps, fmt::format("loss {:.3f}", loss));
  };
  const auto on_round = [&](const TrainingRound& round) {
    Json line{{"steps", round.steps}, {"epochs", round.epochs}, {"rate", round.rate}, {"loss", round.loss}};
    if (round.validation_accuracy) {
      line["validation_accuracy"] = *round.validation_accuracy;
      progress.note(fmt::format("epoch {:5.1f}  loss {:.3f}  validation {:.2f}%", round.epochs, round.loss,
                                100 * *round.validation_accuracy));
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
    return join({network_.options("enas-cnn, resnet-8, an architecture.json or a DARTS genotype"),
                 run_.options(),
                 {choice_option("--preset", {"paper"}, preset_,
                                "The DARTS recipe instead of the one for short runs")}});
  }

  void run(const Given& given) override {
    const ImageSet pictures = load_images(run_.data, Split::train),
                   test = load_images(run_.data, Split::test);
    const Task task = task_of(pictures, run_.data);
    if (test.shape != task.input || std::ssize(test.classes) > task.classes) {
      fail<InputError>(run_.data, ": the test split has ", test.classes.size(), " classes of ", test.shape,
                       ", the training split ", task.classes, " of ", task.input);
    }
    const bool paper = preset_ == "paper";
    const Graph graph = network_.build(task, paper ? Purpose::training : Purpose::inference);
    Recipe recipe = run_.adjust(paper ? darts_recipe() : short_recipe(task.input, run_.batch));
    const TrainingData data = hold_out_validation(pictures);
    run_.fit_in_memory(recipe, graph, data.train.size(), ForwardOptions{}.activation_bytes);
    const TrainingSettings settings{recipe, run_.remaining(recipe.epochs), run_.seed, test.size()};

    const Json inputs{{"data", checksum(pictures)}, {"graph", checksum(to_text(graph_to_json(graph)))}};
    RunFolder folder(run_.out, "train", given, inputs, {model_file, metrics_file});
    if (folder.finished()) return folder.finished()->print(run_.json);

    std::string metrics;
    const TrainingResult result = train_in_view(graph, data, settings, metrics);
    save_model(result.model, folder / model_file);
    write_file(folder / metrics_file, metrics);

    Summary summary;
    summary.add_accuracy("accuracy", "test",
                         test_accuracy(result.model, test, run_.data,
                                       recipe.micro_batch > 0 ? recipe.micro_batch : result.batch));
    summary.add_accuracy("validation_accuracy", "validation", result.validation_accuracy);
    const Objective host{host_device()};
    summary.add_costs(cost(result.model.graph, host.device), host);
    run_.describe(summary, recipe, result.round_steps, result.step_ms);
    summary.json.update({{"batch", result.batch}, {"model", (folder / model_file).string()}});
    summary.row("next", "snug predict " + shell_quoted(folder / model_file) + " PICTURE...");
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
