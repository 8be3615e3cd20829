#include <snug/apps/commands.hpp>
#include <snug/apps/options.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {
namespace {

class Eval final : public Command {
 public:
  About about() const override {
    return {"eval", "Score a model on the test split",
            "snug eval runs/train/model.safetensors --data cifar-10-batches-bin"};
  }

  std::vector<Option> options() override {
    return join({{required_text("MODEL", "MODEL", model_, "A .safetensors file from 'snug train'")},
                 data_.options(true, false),
                 {threads_option(), json_option(json_)}});
  }

  void run(const Given& /*given*/) override {
    const Stopwatch clock;
    Summary summary;
    add_test_score(summary, load_model(model_), data_);
    summary.json.update({{"seconds", clock.seconds()}, {"isa", isa().name}});
    summary.print(json_);
  }

 private:
  std::string model_;
  DataOptions data_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> eval_command() { return std::make_unique<Eval>(); }

}  // namespace snug
