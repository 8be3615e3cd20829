#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/commands.hpp>
#include <snug/apps/next_words.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/nn/graph/files.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

struct Prediction {
  std::vector<float> probabilities;
  std::string error;  // instead, if the file could not be read
};

/// Each thread decodes and classifies its own files.
std::vector<Prediction> classify(const Model& model, const std::vector<std::string>& files) {
  std::vector<Prediction> predictions(files.size());
  const int workers = files.size() == 1 ? 1 : std::min(threads(), static_cast<int>(files.size()));
  parallel_for(workers, [&](int worker) {
    Classifier classifier(model);
    for (std::size_t i = worker; i < files.size(); i += workers) {
      try {
        const Picture picture = parse_file(
            files[i], [&](const std::string& bytes) { return decode_for(bytes, model.graph.task().input); },
            largest_data_file);
        const std::span<const float> probabilities = classifier(picture.pixels);
        predictions[i].probabilities.assign(probabilities.begin(), probabilities.end());
      } catch (const InputError& error) {
        predictions[i].error = error.what();
      }
    }
  });
  return predictions;
}

class Predict final : public Command {
 public:
  About about() const override {
    return {"predict", "Classify pictures, or give the next word",
            "snug predict runs/train/model.safetensors cat.jpg dog.png"};
  }

  std::vector<Option> options() override {
    return {required_text("MODEL", "MODEL", model_, "A .safetensors file from 'snug train'"),
            {"FILE", "FILE", "JPEG, PNG, BMP or PGM pictures",
             [this](const std::string& file) { files_.push_back(file); }, false, true},
            option("--text", "WORDS", text_, std::identity(),
                   "For a language model (default: each word of standard input, live)"),
            whole_option("--top", top_, 1, 1000, "Next words to show (default: 5)"),
            threads_option(),
            json_option(json_)};
  }

  /// A bad file does not cost the others their results, but makes the exit status 2.
  void run(const Given& /*given*/) override {
    const Stopwatch clock;
    const Model model = load_model(model_);
    if (model.graph.task().text) {
      if (!files_.empty())
        fail<InputError>(model_, ": a language model; give it --text, or a file on standard input");
      return predict_words(model, text_, top_, json_);
    }
    if (text_ || files_.empty())
      fail<InputError>(model_, ": a picture model; FILE is required, and --text is not for it");
    Summary summary{{{"predictions", Json::array()}}};
    std::vector<std::string> errors;
    for (std::size_t i = 0; const auto& [probabilities, error] : classify(model, files_)) {
      const std::string& file = files_[i++];
      if (!error.empty()) {
        errors.push_back(error);
        continue;
      }
      const auto best = std::ranges::max_element(probabilities);
      const std::string& label = model.labels[best - probabilities.begin()];
      summary.json["predictions"].push_back(
          {{"input", file}, {"label", label}, {"probability", *best}, {"probabilities", probabilities}});
      summary.lines.push_back(fmt::format("{}: {} ({:.1f}%)", file, label, 100 * *best));
    }
    summary.json.update({{"seconds", clock.seconds()}, {"isa", isa().name}});
    if (!summary.lines.empty()) summary.print(json_);
    for (std::size_t i = 0; i + 1 < errors.size(); ++i) say("snug: " + errors[i]);
    if (!errors.empty()) throw InputError(errors.back());
  }

 private:
  std::string model_;
  std::vector<std::string> files_;
  std::optional<std::string> text_;
  int top_ = 5;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<Predict>(); }

}  // namespace snug
