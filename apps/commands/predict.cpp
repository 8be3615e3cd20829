#include <snug/apps/cli/options.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/commands/model_path.hpp>
#include <snug/apps/commands/next_words.hpp>
#include <snug/apps/commands/picture_predictions.hpp>
#include <snug/apps/commands/recording_predictions.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

class Predict final : public Command {
 public:
  About about() const override {
    return {"predict", "Classify pictures, recordings or a live stream, or give the next word",
            "snug predict runs/fit cat.jpg dog.png"};
  }

  std::vector<Option> options() override {
    return {
        required_text("MODEL", "MODEL", model_, "A .safetensors file, or the folder of a run"),
        {"FILE", "FILE", "Pictures, Motion JPEG, sounds, CSV readings, folders, or - for a live stream",
         [this](const std::string& file) { request_.paths.push_back(file); }, false, true},
        raw_option(request_.raw),
        text_option("--encoding", "NAME", encoding_, "Of CSV files, such as windows-1252 (default: UTF-8)"),
        option("--text", "WORDS", text_, std::identity(),
               "For a language model (default: each word of standard input, live)"),
        option("--complete", "LETTERS", start_, std::identity(), "Only next words that begin so"),
        whole_option("--top", request_.top, 1, 1000,
                     "Labels or next words to show (default: 1 label, 5 words)"),
        device_threads_option(request_.device_threads,
                              "Threads that share one picture (default: all, for a stream)"),
        threads_option(),
        json_option(request_.as_json)};
  }

  void run(const Given& /*given*/) override {
    const Model model = load_model(model_path(model_));
    if (model.graph.task().text) {
      if (request_.raw || (!request_.paths.empty() && request_.paths != std::vector<std::string>{"-"}))
        fail<InputError>(model_, ": a language model; give it --text, or a file on standard input");
      return predict_words(model, text_, start_, request_.top.value_or(5), request_.as_json);
    }
    if (text_ || start_ || request_.paths.empty())
      fail<InputError>(model_, ": ", kind_of(model.graph.task()).traits().model_noun,
                       "; FILE is required, and --text and --complete are not for it");
    model.graph[0].framing.front_end ? predict_recordings(model, request_, encoding_)
                                     : predict_pictures(model, request_);
  }

 private:
  std::string model_, encoding_;
  std::optional<std::string> text_, start_;
  PictureRequest request_;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<Predict>(); }

}  // namespace snug
