#include <snug/apps/commands.hpp>
#include <snug/apps/new_files.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/nn/quantise.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {
namespace {

class Quantize final : public Command {
 public:
  About about() const override {
    return {"quantize", "Convert a picture model to int8",
            "snug quantize runs/train/model.safetensors --data cifar-10-batches-bin --out int8.safetensors"};
  }

  std::vector<Option> options() override {
    return {required_text("MODEL", "MODEL", model_, "A .safetensors file from 'snug train'"),
            required_text("--data", "PATH", data_.path, "Calibrates on its training split"),
            required_text("--out", "FILE", out_, "The .safetensors file to write"),
            whole_option("--pictures", settings_.pictures, 1, 1'000'000, "To calibrate on (default: 512)"),
            flag("--plain", plain_, "Neither equalise ranges nor correct biases"),
            threads_option(),
            json_option(json_)};
  }

  void run(const Given& /*given*/) override {
    const Stopwatch clock;
    if (!out_.ends_with(".safetensors"))
      fail<InputError>("--out: a model's name ends in .safetensors, got '", out_, "'");
    const Model model = load_model(model_);
    if (model.graph.task().text || model.graph.is_int8())
      fail<InputError>(model_, ": only a float32 picture model can be quantised");
    const MapShape& shape = model.graph[0].shape;
    Data data(data_, false, {shape.height});
    data.load_test();
    Summary before, summary;
    data.add_test_score(before, model);

    settings_.recover = !plain_;
    const Model small = quantise(model, std::get<TrainingData>(data.examples(shape)).train, settings_);
    write_new_files({{out_, model_to_bytes(small)}});
    summary.json["float_accuracy"] = before.json["accuracy"];
    summary.row("in float32", format_score(data.task(), before.json["accuracy"]));
    data.add_test_score(summary, small);
    const Objective host{host_device()};
    summary.add_costs(cost(small.graph, host.device), host);
    summary.json.update({{"model", out_}, {"seconds", clock.seconds()}, {"isa", integer_isa().name}});
    summary.row("next", "snug export " + shell_quoted(out_) + " --format c --out DIR");
    summary.print(json_);
  }

 private:
  std::string model_, out_;
  DataOptions data_;
  QuantiseSettings settings_;
  bool plain_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> quantize_command() { return std::make_unique<Quantize>(); }

}  // namespace snug
