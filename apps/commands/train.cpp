#include <snug/apps/commands/commands.hpp>
#include <snug/apps/details.hpp>
#include <snug/apps/network.hpp>
#include <snug/apps/training.hpp>

namespace snug {
namespace {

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
    RunFolder folder("train", given, run_);
    run_.data.input = run_.data.input.or_else(network.input);
    Data data(run_.data, network.text);
    const double test_size = data.load_test();
    const Task& task = data.task();
    const bool paper = preset_ == "paper";
    const Graph graph = network.build(task, paper ? Purpose::training : Purpose::inference);
    const auto published = paper ? network.published_recipe : nullptr;
    require_time_to_train(graph, data, run_, folder, test_size, published);
    Json inputs = data.identity();
    inputs["graph"] = checksum(to_text(graph_to_json(graph)));
    folder.claim(inputs, {model_file, metrics_file});
    if (folder.finished()) return folder.print_again();

    folder.resume();
    const Recipe recipe = recipe_for(graph, data, run_, folder, published);
    const Duration duration = run_.for_training(recipe.epochs);
    data.announce();
    const TrainingResult result =
        train_into(folder, model_file, graph, data, {recipe, duration, run_.seed, test_size});

    Summary summary;
    data.add_test_score(summary, result.model, recipe.micro_batch > 0 ? recipe.micro_batch : result.batch);
    summary.add_score(Summary::validation, task, result.validation);
    add_input(summary, result.model.graph.task());
    const Objective host{host_device()};
    summary.add_costs(cost(result.model.graph, host.device), host);
    add_baseline(summary, result.model.graph, host.device);
    summary.add_setbacks(result.setbacks);
    run_.describe(summary, recipe, result.round_steps, result.step_ms);
    summary.json.update({{"batch", result.batch}, {"model", (folder / model_file).string()}});
    summary.row("model", folder / model_file);
    folder.finish(summary, predict_command_for(folder, task));
  }

 private:
  NetworkOptions network_;
  RunOptions run_;
  std::string preset_;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace snug
