#include <snug/apps/cli/options.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/apps/text_data.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {
namespace {

class Eval final : public Command {
 public:
  About about() const override {
    return {"eval", "Score a model on all the data that it has not seen",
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
    if (const Model model = load_model(model_); model.graph.task().text) {
      data_.require_text();
      add_unseen_perplexity(summary, model, data_.path, data_.text.encoding);
    } else {
      add_accuracy(summary, model, read_unseen_pictures(data_, model).test, data_.path, 0);
    }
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
