#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/nas/devices/deployment.hpp>
#include <snug/nas/devices/microcontroller.hpp>
#include <snug/nas/fit/summary/cost_rows.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/io/new_files.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

class Export final : public Command {
 public:
  About about() const override {
    return {"export", "Write a model as ONNX, TFLite or C",
            "snug export int8.safetensors --format c --out firmware --example cat.jpg"};
  }

  std::vector<Option> options() override {
    Option format =
        choice_option("--format", {"onnx", "tflite", "tflite-header", "c"}, format_, "What to write");
    format.required = true;
    return {
        required_text("MODEL", "MODEL", model_, "A .safetensors file"),
        format,
        required_text("--out", "PATH", out_, "The file to write; for c, the folder for model.h and model.c"),
        text_option("--example", "PICTURE|WORDS", example_,
                    "With c: also write this as input.bin, for the example firmware"),
        flag("--replace", replace_, "Write over files that are there already"),
        json_option(json_)};
  }

  void run(const Given& /*given*/) override {
    if (!example_.empty() && format_ != "c") fail<InputError>("--example goes with --format c");
    const Model model = load_model(model_);
    Summary summary{{{"format", format_}}};
    const NewFiles files =
        format_ == "c"
            ? as_c(model, summary)
            : NewFiles{{out_, format_ == "onnx" ? as_onnx(model, summary) : as_tflite(model, summary)}};
    // No limit is given here, so every export fits.
    const Json own{{"flash_bytes", summary.json.at("flash_bytes")},
                   {"peak_ram_bytes", summary.json.at("peak_ram_bytes")},
                   {"fits", true}};
    summary.json["exports"][format_ == "tflite-header" ? "tflite" : format_] = own;
    if (std::error_code absent; std::filesystem::equivalent(model_, out_, absent))
      fail<InputError>("--out is the model itself");
    write_new_files(files, replace_);
    for (const auto& [path, contents] : files) {
      summary.json["files"].push_back(path.string());
      summary.row("wrote", fmt::format("{} ({})", path.string(),
                                       format_amount(static_cast<double>(contents.size()), Unit::bytes)));
    }
    if (!example_.empty()) summary.row("next", "scripts/firmware " + shell_quoted(out_));
    print(summary, json_);
  }

 private:
  static std::string as_onnx(const Model& model, Summary& summary) {
    std::string file = to_onnx(model);
    const Counts counts = count(model.graph);
    summary.json.update({{"parameters", counts.parameters},
                         {"macs", counts.macs},
                         {"flash_bytes", file.size()},
                         {"peak_ram_bytes", nullptr}});
    summary.row("parameters", with_commas(counts.parameters) + " (exact)");
    summary.row("flash", format_amount(static_cast<double>(file.size()), Unit::bytes) + " (exact: the file)");
    summary.row("RAM", "unknown: it depends on the engine that runs the file");
    return file;
  }

  std::string as_tflite(const Model& model, Summary& summary) const {
    const TfLite file = to_tflite(model);
    Objective micro{with_tflite_micro({.name = "microcontroller"})};
    micro.device.flash_source = "exact: the TFLite file, without the interpreter's code";
    add_costs(summary, {count(model.graph), std::ssize(file.bytes), file.arena.promised}, micro);
    if (const std::int64_t bytes = file.arena.with_cmsis_nn; bytes > file.arena.promised) {
      summary.json["cmsis_nn_peak_ram_bytes"] = bytes;
      warn(fmt::format("With CMSIS-NN's kernels, this model needs a larger arena: {} bytes.",
                       with_commas(bytes)));
    }
    summary.json["operations"] = file.operations;
    summary.row("operations", fmt::format("{}", fmt::join(file.operations, ", ")));
    return format_ == "tflite" ? file.bytes : to_c_array(file);
  }

  NewFiles as_c(const Model& model, Summary& summary) const {
    const CSource c = to_c(model);
    const std::filesystem::path folder = out_;
    NewFiles files{{folder / "model.h", c.header}, {folder / "model.c", c.source}};
    if (!example_.empty())
      files.emplace_back(folder / "input.bin", kind_of(model.graph.task()).firmware_input(model, example_));
    Objective board{board_device("rt1060", {})};
    board.device.know_labels(model.labels);
    board.device.counts_novelty_test = model.novelty_test.has_value();
    add_costs(summary, cost(model.graph, board.device), board);
    return files;
  }

  std::string model_, format_, out_, example_;
  bool replace_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<Export>(); }

}  // namespace snug
