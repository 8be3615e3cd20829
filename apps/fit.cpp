#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/commands.hpp>
#include <snug/apps/delivery.hpp>
#include <snug/apps/searching.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/training.hpp>
#include <snug/nn/graph/files.hpp>
#include <snug/nn/quantise.hpp>

namespace snug {
namespace {

constexpr double search_share = 0.2, default_seconds = 600;
constexpr const char* float_file = "model-float32.safetensors";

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
    const double test_size = data.load_test();
    folder.claim({{"data", data.checksum()}},
                 {model_file, architecture_file, candidates_file, finalists_file, shared_weights_file,
                  metrics_file, float_file, onnx_file, tflite_file, c_header, c_source});
    if (folder.finished()) return folder.finished()->print(run_.json);

    const auto [found, graph] = searching.run(search_duration());
    for (const std::string& line : found.lines) say(line);

    const bool int8 = searching.objective().device.int8;
    const Recipe recipe = recipe_for(graph, data, run_, folder);
    // Quantising and exporting take about as long as scoring the validation data twice.
    const TrainingResult trained =
        train_into(folder, int8 ? float_file : model_file, graph, data,
                   {recipe, run_.remaining(0), run_.seed, test_size * (int8 ? 2 : 1) + 2});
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
    if (int8) {
      Summary before;
      data.add_test_score(before, trained.model, recipe.micro_batch);
      summary.json["float_accuracy"] = before.json["accuracy"];
      summary.row("in float32", format_score(data.task(), before.json["accuracy"]));
    }
    summary.add_score(Summary::validation, data.task(), trained.validation);
    check_limits(summary, trained.model, model, searching.objective(), measuring_);
    summary.add_setbacks(trained.setbacks);
    run_.describe(summary, recipe, trained.round_steps, trained.step_ms);
    summary.row("files", fmt::format("{} in {}", fmt::join(files, ", "), (folder / "").string()));
    folder.finish(summary, predict_command_for(folder, data.task()));
  }

 private:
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
