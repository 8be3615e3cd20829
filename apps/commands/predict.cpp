#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/commands/next_words.hpp>
#include <snug/data/image/jpeg_segments.hpp>
#include <snug/data/layout/passed_over.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/stopwatch.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

struct Prediction {
  int frame = 0;  // from 1 in a Motion JPEG stream, and 0 for a single picture
  std::vector<float> probabilities;
  std::optional<bool> known;  // if the model has a novelty test
  std::string error;          // instead, if the picture could not be read
};

bool is_motion_jpeg_name(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension());
  return extension == ".mjpeg" || extension == ".mjpg";
}

/// Each folder among `paths` gives way to the pictures in it, at any depth.
std::vector<std::string> expand_folders(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code absent; !std::filesystem::is_directory(path, absent)) {
      files.push_back(path);
      continue;
    }
    const std::size_t before = files.size();
    PassedOver passed_over(path);
    for (const std::filesystem::path& file : visible_files(path)) {
      if (is_picture_name(file) || is_motion_jpeg_name(file)) {
        files.push_back(file);
      } else {
        passed_over.add_other_file(file);
      }
    }
    if (files.size() == before) fail<InputError>(path, ": holds no pictures");
    for (const std::string& sentence : passed_over.sentences()) warn(sentence);
  }
  return files;
}

std::string name_of_frame(const std::string& file, int frame) {
  return frame == 0 ? file : fmt::format("{}, frame {}", file, frame);
}

/// One prediction for each frame of the file.
std::vector<Prediction> classify_file(Classifier& classifier, const InputShape& input,
                                      const std::string& file) try {
  const std::string bytes = read_file(file);
  const std::vector<std::string_view> frames = motion_jpeg_frames(bytes, is_motion_jpeg_name(file));
  std::vector<Prediction> predictions(frames.size());
  for (int i = 0; i < std::ssize(frames); ++i) {
    Prediction& prediction = predictions[i];
    prediction.frame = frames.size() > 1 ? i + 1 : 0;
    try {
      const std::span<const float> probabilities = classifier(decode_for(frames[i], input).pixels);
      prediction.probabilities.assign(probabilities.begin(), probabilities.end());
      prediction.known = classifier.known();
    } catch (const InputError& error) {
      prediction.error = name_of_frame(file, prediction.frame) + ": " + error.what();
    }
  }
  return predictions;
} catch (const InputError& error) {
  return {{.error = error.what()}};
}

/// Each thread decodes and classifies its own files.
std::vector<std::vector<Prediction>> classify(const Model& model, const std::vector<std::string>& files) {
  std::vector<std::vector<Prediction>> predictions(files.size());
  const int workers = files.size() == 1 ? 1 : std::min(threads(), static_cast<int>(files.size()));
  parallel_for(workers, [&](int worker) {
    Classifier classifier(model);
    for (std::size_t i = worker; i < files.size(); i += workers)
      predictions[i] = classify_file(classifier, model.graph.task().input, files[i]);
  });
  return predictions;
}

void add_prediction(Summary& summary, const Model& model, const std::string& file,
                    const Prediction& prediction) {
  const auto best = std::ranges::max_element(prediction.probabilities);
  const std::string& label = model.labels[best - prediction.probabilities.begin()];
  Json entry{
      {"input", file}, {"label", label}, {"probability", *best}, {"probabilities", prediction.probabilities}};
  if (prediction.known) entry["known"] = *prediction.known;
  if (prediction.frame > 0) entry["frame"] = prediction.frame;
  summary.json["predictions"].push_back(std::move(entry));
  summary.lines.push_back(
      fmt::format("{}: {} ({:.1f}%){}", name_of_frame(file, prediction.frame), label, 100 * *best,
                  prediction.known.value_or(true) ? "" : ", but unlike the training pictures"));
}

class Predict final : public Command {
 public:
  About about() const override {
    return {"predict", "Classify pictures, or give the next word",
            "snug predict runs/train/model.safetensors cat.jpg dog.png"};
  }

  std::vector<Option> options() override {
    return {required_text("MODEL", "MODEL", model_, "A .safetensors file from 'snug train'"),
            {"FILE", "FILE", "Pictures (JPEG, PNG, WebP, BMP, PGM, PPM), Motion JPEG, or folders",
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
    const std::vector<std::string> files = expand_folders(files_);
    for (std::size_t i = 0; const std::vector<Prediction>& frames : classify(model, files)) {
      for (const Prediction& prediction : frames) {
        if (prediction.error.empty()) {
          add_prediction(summary, model, files[i], prediction);
        } else {
          errors.push_back(prediction.error);
        }
      }
      ++i;
    }
    summary.json.update({{"seconds", clock.seconds()}, {"isa", isa().name}});
    if (!summary.lines.empty()) print(summary, json_);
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
