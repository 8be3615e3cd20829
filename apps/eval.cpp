#include <snug/apps/commands.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/pictures.hpp>
#include <snug/apps/units.hpp>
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
    return {required_text("MODEL", "MODEL", model_, "A .safetensors file from 'snug train'"),
            data_option(data_), threads_option(), json_option(json_)};
  }

  void run(const Given& /*given*/) override {
    const Stopwatch clock;
    const Model model = load_model(model_);
    const ImageSet test = load_images(data_, Split::test);
    Summary summary;
    summary.add_accuracy("accuracy", "test", test_accuracy(model, test, data_));
    summary.row("pictures", with_commas(test.size()));
    summary.json.update({{"pictures", test.size()}, {"seconds", clock.seconds()}, {"isa", isa().name}});
    summary.print(json_);
  }

 private:
  std::string model_, data_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> eval_command() { return std::make_unique<Eval>(); }

}  // namespace snug
