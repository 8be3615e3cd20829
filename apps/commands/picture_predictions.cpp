#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/answers.hpp>
#include <snug/apps/commands/picture_predictions.hpp>
#include <snug/data/image/frame_stream.hpp>
#include <snug/data/image/jpeg_segments.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/tensor/stopwatch.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

struct Prediction {
  int frame = 0;  // from 1 in a stream, and 0 for a single picture
  std::vector<float> probabilities;
  std::optional<bool> known;  // if the model has a novelty test
  std::string error;          // instead, if the picture could not be read
};

bool is_motion_jpeg_name(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension());
  return extension == ".mjpeg" || extension == ".mjpg";
}

std::string name_of_frame(const std::string& file, int frame) {
  return frame == 0 ? file : fmt::format("{}, frame {}", file, frame);
}

Prediction classify_frame(Classifier& classifier, const std::string& file, int frame,
                          const std::function<Picture()>& decode) try {
  const std::span<const float> probabilities = classifier(decode().pixels);
  return {frame, {probabilities.begin(), probabilities.end()}, classifier.known()};
} catch (const InputError& error) {
  return {.error = name_of_frame(file, frame) + ": " + error.what()};
}

/// One prediction for each frame of the file.
std::vector<Prediction> classify_file(Classifier& classifier, const InputShape& input,
                                      const std::string& file) try {
  const std::string bytes = read_file(file);
  const std::vector<std::string_view> frames = motion_jpeg_frames(bytes, is_motion_jpeg_name(file));
  std::vector<Prediction> predictions(frames.size());
  for (int i = 0; i < std::ssize(frames); ++i)
    predictions[i] = classify_frame(classifier, file, frames.size() > 1 ? i + 1 : 0,
                                    [&] { return decode_for(frames[i], input); });
  return predictions;
} catch (const InputError& error) {
  return {{.error = error.what()}};
}

/// Each worker decodes and classifies its own files.
std::vector<std::vector<Prediction>> classify(const Model& model, const std::vector<std::string>& files,
                                              int threads_per_picture) {
  std::vector<std::vector<Prediction>> predictions(files.size());
  const int workers = threads_per_picture > 1 ? 1 : std::min(threads(), static_cast<int>(files.size()));
  parallel_for(workers, [&](int worker) {
    Classifier classifier(model, threads_per_picture);
    for (std::size_t i = worker; i < files.size(); i += workers)
      predictions[i] = classify_file(classifier, model.graph.task().input, files[i]);
  });
  return predictions;
}

Summary describe(const Prediction& prediction, const Model& model, const std::string& file,
                 std::optional<int> top) {
  Summary one = describe_answer({prediction.probabilities, prediction.known}, model, file,
                                name_of_frame(file, prediction.frame), top);
  if (prediction.frame > 0) one.json["frame"] = prediction.frame;
  return one;
}

void predict_files(const Model& model, const PictureRequest& request) {
  const Stopwatch clock;
  Summary summary{{{"predictions", Json::array()}}};
  std::vector<std::string> errors;
  const std::vector<std::string> files = expand_folders(
      request.paths,
      {[](const std::filesystem::path& file) { return is_picture_name(file) || is_motion_jpeg_name(file); },
       "picture"});
  for (std::size_t i = 0;
       const std::vector<Prediction>& frames : classify(model, files, request.device_threads.value_or(1))) {
    for (const Prediction& prediction : frames) {
      if (prediction.error.empty()) {
        Summary one = describe(prediction, model, files[i], request.top);
        summary.json["predictions"].push_back(std::move(one.json));
        summary.lines.push_back(one.lines[0]);
      } else {
        errors.push_back(prediction.error);
      }
    }
    ++i;
  }
  print_answers(summary, errors, clock.seconds(), request.as_json);
}

void predict_stream(const Model& model, const PictureRequest& request) try {
  if (isatty(STDIN_FILENO) != 0) fail<InputError>("is a terminal; pipe a camera's frames into it");
  const InputShape input = model.graph.task().input;
  Classifier classifier(model, request.device_threads.value_or(threads()));
  std::optional<RawFrames> raw = request.raw;
  FrameStream stream(STDIN_FILENO, raw ? std::optional(raw->frame_bytes()) : std::nullopt);
  int frames = 0, bad_frames = 0;
  while (const std::optional<std::string> frame = stream.next()) {
    const Prediction prediction = classify_frame(classifier, "-", ++frames, [&] {
      return raw ? raw->decode(*frame, input) : decode_for(*frame, input);
    });
    if (prediction.error.empty()) {
      print(describe(prediction, model, "-", request.top), request.as_json);
    } else {
      ++bad_frames;
      say("snug: " + prediction.error);
    }
  }
  if (bad_frames > 0) fail<InputError>(bad_frames, " of ", frames, " frames could not be read");
} catch (const InputError& error) {
  fail<InputError>("standard input: ", error.what());
}

}  // namespace

void predict_pictures(const Model& model, const PictureRequest& request) {
  const bool is_live = std::ranges::count(request.paths, "-") > 0;
  if (is_live && request.paths.size() > 1) fail<InputError>("give either files, or - for standard input");
  if (request.raw && !is_live)
    fail<InputError>("--raw is for standard input, as in 'snug predict MODEL - < FILE'");
  const AtLeastThreads enough(request.device_threads.value_or(1));
  is_live ? predict_stream(model, request) : predict_files(model, request);
}

}  // namespace snug
