#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/delivery.hpp>
#include <snug/apps/searching.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/apps/training.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/quantise.hpp>

namespace snug {
namespace {

constexpr double search_share = 0.2, default_seconds = 600;

class Fit final : public Command {
 public:
  About about() const override {
    return {"fit", "From data and a budget to an exported model: search, train, check and export",
            "snug fit --data photos --device rt1060 --int8 --ram 128KiB --flash 256KiB --time 10m --out "
            "runs/fit"};
  }

  std::vector<Option> options() override {
    return join({run_.options(), search_.options(false), measuring_.options()});
  }

  void run(const Given& given) override {
    if (run_.duration.steps.size() > 1)
      fail<InputError>("--steps: fit takes one number; 'search' and 'train' repeat round_steps");
    if (run_.remaining(0).seconds == 0 && run_.duration.steps.empty() && run_.duration.epochs == 0)
      run_.duration.seconds = default_seconds;
    search_.is_part_of_fit = true;
    RunFolder folder("fit", given, run_);
    Searching searching(search_, run_, measuring_, folder, (1 - search_share) * run_.duration.seconds);
    Data& data = searching.data();
    // Quantising and exporting take about as long as scoring the validation data twice.
    const bool int8 = searching.objective().device.int8;
    const double scoring_to_follow = data.load_test() * (int8 ? 2 : 1) + 2;
    if (run_.duration.seconds > 0)
      require_time_to_train(searching.first_guess(), data, run_, folder, scoring_to_follow);
    folder.claim(data.identity(),
                 {model_file, architecture_file, candidates_file, finalists_file, shared_weights_file,
                  metrics_file, float_file, onnx_file, tflite_file, c_header, c_source});
    if (folder.finished()) {
      restore_exports(folder, int8);
      return folder.print_again();
    }

    const auto [found, graph] = searching.run(search_duration());
    for (const std::string& line : found.lines) say(line);

    const Recipe recipe = recipe_for(graph, data, run_, folder);
    const TrainingResult trained = train_into(folder, int8 ? float_file : model_file, graph, data,
                                              {recipe, run_.for_training(0), run_.seed, scoring_to_follow});
    const Model model =
        int8 ? quantise(trained.model, std::get<TrainingData>(data.examples(graph[0].shape)).train)
             : trained.model;
    if (int8) save_model(model, folder / model_file);
    const std::vector<std::string> files = write_exports(trained.model, model, folder / "");

    Summary summary{{{"search", found.json},
                     {"genotype", found.json["genotype"]},
                     {"model", (folder / model_file).string()},
                     {"files", files}},
                    {},
                    found.details};
    summary.row("network", found.json["genotype"]);
    data.add_test_score(summary, model, recipe.micro_batch);
    if (int8)
      add_float_accuracy(summary, trained.model, data.test_pictures(), run_.data.path, recipe.micro_batch);
    summary.add_score(Summary::validation, data.task(), trained.validation);
    add_input(summary, model.graph.task());
    check_limits(summary, trained.model, model, searching.objective(), measuring_);
    summary.add_setbacks(trained.setbacks);
    run_.describe(summary, recipe, trained.round_steps, trained.step_ms);
    summary.row("files", fmt::format("{} in {}", fmt::join(files, ", "), (folder / "").string()));
    folder.finish(summary, predict_command_for(folder, data.task()));
  }

 private:
  /// Writes again those that have been deleted since the run finished.
  static void restore_exports(const RunFolder& folder, bool int8) {
    const auto is_missing = [&](const Json& file) { return !exists(folder / file.get<std::string>()); };
    if (std::ranges::none_of(folder.finished()->json.at("files"), is_missing)) return;
    const Model model = load_model(folder / model_file);
    write_exports(int8 ? load_model(folder / float_file) : model, model, folder / "");
    say("Wrote the exports that were missing.");
  }

  /// --steps and --epochs are the training's, and the search gets a quarter as many.
  Duration search_duration() const {
    Duration duration = run_.remaining(0);
    constexpr double ratio = search_share / (1 - search_share);
    duration.seconds *= search_share;
    if (duration.epochs > 0) duration.epochs = std::max(1, static_cast<int>(duration.epochs * ratio));
    for (int& steps : duration.steps) steps = std::max(1, static_cast<int>(steps * ratio));
    return duration;
  }

  RunOptions run_;
  SearchOptions search_;
  Measuring measuring_;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<Fit>(); }

}  // namespace snug
