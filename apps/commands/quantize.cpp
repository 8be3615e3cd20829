#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/commands/model_path.hpp>
#include <snug/nas/fit/summary/cost_rows.hpp>
#include <snug/nn/io/new_files.hpp>
#include <snug/nn/quantise.hpp>
#include <snug/nn/tasks/task_data.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {
namespace {

class Quantize final : public Command {
 public:
  About about() const override {
    return {"quantize", "Convert a model to int8, calibrated on the data that it has seen",
            "snug quantize runs/train/model.safetensors --data cifar-10-batches-bin --out int8.safetensors"};
  }

  std::vector<Option> options() override {
    return join(
        {{required_text("MODEL", "MODEL", model_, "A .safetensors file, or the folder of a run")},
         data_options(data_, true),
         {required_text("--out", "FILE", out_, "The .safetensors file to write"),
          whole_option("--pictures", settings_.pictures, 1, 1'000'000, "To calibrate on (default: 512)"),
          flag("--plain", plain_, "Neither equalise ranges nor correct biases"), threads_option(),
          json_option(json_)}});
  }

  void run(const Given& /*given*/) override {
    const Stopwatch clock;
    if (!out_.ends_with(".safetensors"))
      fail<InputError>("--out: a model's name ends in .safetensors, got '", out_, "'");
    const Model model = load_model(model_path(model_));
    const TaskKind& kind = kind_of(model.graph.task());
    if (model.graph.is_quantised()) fail<InputError>(model_, ": only a float32 model can be quantised");
    const std::unique_ptr<TestData> data = kind.load_unseen(data_, model, terminal());
    Summary summary;
    summary.add_float_score(kind.metric(), data->test_score(model, 0));
    settings_.recover = !plain_;
    const Model small = data->quantised(model, settings_);
    write_new_files({{out_, model_to_bytes(small)}});
    data->add_test_score(summary, small, 0);
    Objective host{host_device()};
    host.device.counts_novelty_test = small.novelty_test.has_value();
    add_costs(summary, cost(small.graph, host.device), host);
    summary.json.update({{"model", out_}, {"seconds", clock.seconds()}, {"isa", integer_isa().name}});
    summary.row("next", "snug export " + shell_quoted(out_) + " --format c --out DIR");
    print(summary, json_);
  }

 private:
  std::string model_, out_;
  DataSource data_;
  QuantiseSettings settings_;
  bool plain_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> quantize_command() { return std::make_unique<Quantize>(); }

}  // namespace snug
