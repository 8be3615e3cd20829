#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/new_files.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/nn/quantise.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {
namespace {

constexpr int fewest_to_calibrate = 16;

class Quantize final : public Command {
 public:
  About about() const override {
    return {"quantize", "Convert a picture model to int8",
            "snug quantize runs/train/model.safetensors --data cifar-10-batches-bin --out int8.safetensors"};
  }

  std::vector<Option> options() override {
    return {required_text("MODEL", "MODEL", model_, "A .safetensors file from 'snug train'"),
            required_text("--data", "PATH", data_.path,
                          "Calibrates on what the model has seen, and scores the rest"),
            text_option("--encoding", "NAME", data_.text.encoding, "Of a table of labels (default: UTF-8)"),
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
    const PictureData data = read_unseen_pictures(data_, model);
    Summary summary;
    add_float_accuracy(summary, model, data.test, data_.path, 0);

    // Calibration looks at no label, so pictures that are scored can serve where there are too few others.
    const bool on_seen = data.train.size() >= std::min(fewest_to_calibrate, data.test.size());
    if (!on_seen)
      say("These pictures are new to the model, so they serve both to calibrate it and to score it.");
    settings_.recover = !plain_;
    const Model small =
        quantise(model, Subset::whole(on_seen ? data.train : data.test).balanced(), settings_);
    write_new_files({{out_, model_to_bytes(small)}});
    add_accuracy(summary, small, data.test, data_.path, 0);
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
