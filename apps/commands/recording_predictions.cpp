#include <algorithm>
#include <iostream>

#include <fmt/format.h>
#include <unistd.h>

#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/answers.hpp>
#include <snug/apps/commands/recording_predictions.hpp>
#include <snug/data/sensors/live_readings.hpp>
#include <snug/data/sensors/sensor_recordings.hpp>
#include <snug/data/sensors/sensor_table.hpp>
#include <snug/data/sound/sound_file.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/stopwatch.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

/// The answer for the samples from `first` to before `end`.
struct TimedAnswer {
  std::int64_t first, end;
  Answer answer;

  /// Those with the same are one entry of a timeline.
  auto verdict() const {
    return std::pair(std::ranges::max_element(answer.probabilities) - answer.probabilities.begin(),
                     answer.known);
  }
};

using OnAnswer = std::function<void(const TimedAnswer&)>;

/// A stream that classifies each window. `start` is its first sample within a file.
WindowStream answering(Classifier& classify, const FrontEnd& front_end, std::int64_t start,
                       const OnAnswer& on_answer) {
  const std::int64_t length = front_end.samples_in(front_end.frames);
  return {front_end, [&classify, start, length, on_answer](const Features& window, std::int64_t end) {
            const std::span<const float> probabilities = classify(window);
            on_answer({start + std::max<std::int64_t>(0, end - length),
                       start + end,
                       {{probabilities.begin(), probabilities.end()}, classify.known()}});
          }};
}

/// The mean probabilities. It is known if any of them is.
TimedAnswer mean_of(std::span<const TimedAnswer> answers) {
  TimedAnswer mean{answers.front().first,
                   answers.back().end,
                   {std::vector<float>(answers[0].answer.probabilities.size())}};
  for (const TimedAnswer& own : answers) {
    for (std::size_t label = 0; float& sum : mean.answer.probabilities)
      sum += own.answer.probabilities[label++] / static_cast<float>(answers.size());
    mean.answer.known = std::max(mean.answer.known, own.answer.known);
  }
  return mean;
}

/// With "start" and "end" in seconds, or in samples where the rate is unknown.
Summary describe_timed(const TimedAnswer& timed, const Model& model, const std::string& file,
                       const PictureRequest& request) {
  const double rate = model.graph[0].framing.front_end->rate;
  const double start = static_cast<double>(timed.first) / (rate > 0 ? rate : 1),
               end = static_cast<double>(timed.end) / (rate > 0 ? rate : 1);
  Summary one = describe_answer(timed.answer, model, file,
                                rate > 0 ? fmt::format("{:9.2f} to {:.2f} s", start, end)
                                         : fmt::format("  readings {} to {}", start + 1, end),
                                request.top);
  one.json.update({{"start", start}, {"end", end}});
  return one;
}

/// The JSON has each window. For people, neighbours that agree are joined.
Summary describe_file(std::span<const TimedAnswer> answers, const Model& model, const std::string& file,
                      const PictureRequest& request) {
  Summary summary = describe_answer(mean_of(answers).answer, model, file, file, request.top);
  if (answers.size() == 1) return summary;
  for (const TimedAnswer& own : answers) {
    summary.json["timeline"].push_back(describe_timed(own, model, file, request).json);
    summary.json["timeline"].back().erase("input");
  }
  for (auto first = answers.begin(); first != answers.end();) {
    const auto end = std::find_if(first, answers.end(),
                                  [&](const TimedAnswer& own) { return own.verdict() != first->verdict(); });
    summary.lines.push_back(describe_timed(mean_of({first, end}), model, file, request).lines[0]);
    first = end;
  }
  return summary;
}

struct FileAnswers {
  std::vector<TimedAnswer> windows;
  std::vector<std::string> warnings;
  std::string error;
};

FileAnswers answer_file(Classifier& classify, const FrontEnd& front_end, const std::string& file,
                        const std::string& encoding) try {
  FileAnswers result;
  const OnAnswer keep = [&](const TimedAnswer& own) { result.windows.push_back(own); };
  if (front_end.is_sound()) {
    WindowStream stream = answering(classify, front_end, 0, keep);
    stream_sound(file, front_end.rate, [&](std::span<const float> block) { stream.push(block); });
    stream.finish();
  } else {
    const ReadingLog log{.warn = [&](const std::string& line) { result.warnings.push_back(line); }};
    for (const Recording& stretch : read_readings_for(front_end, file, encoding, log)) {
      WindowStream stream = answering(classify, front_end, stretch.start, keep);
      stream.push(stretch.readings);
      stream.finish();
    }
  }
  if (result.windows.empty())
    fail<InputError>("too short for one frame, of ", front_end.frame_length, " samples");
  return result;
} catch (const InputError& error) {
  const std::string cause = error.what();
  return {.error = cause.starts_with(file) ? cause : file + ": " + cause};
}

void answer_files(const Model& model, const FrontEnd& front_end, const PictureRequest& request,
                  const std::string& encoding) {
  const Stopwatch clock;
  const std::vector<std::string> files =
      expand_folders(request.paths, front_end.is_sound() ? Medium{is_sound_name, "sound"}
                                                         : Medium{is_sensor_name, "CSV file"});
  std::vector<FileAnswers> results(files.size());
  const int workers = std::min(threads(), static_cast<int>(files.size()));
  parallel_for(workers, [&](int worker) {
    Classifier classify(model);
    for (std::size_t i = worker; i < files.size(); i += workers)
      results[i] = answer_file(classify, front_end, files[i], encoding);
  });

  Summary summary{{{"predictions", Json::array()}}};
  std::vector<std::string> errors;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const std::string& line : results[i].warnings) warn(line);
    if (!results[i].error.empty()) {
      errors.push_back(results[i].error);
      continue;
    }
    Summary one = describe_file(results[i].windows, model, files[i], request);
    summary.json["predictions"].push_back(std::move(one.json));
    summary.lines.insert(summary.lines.end(), one.lines.begin(), one.lines.end());
  }
  print_answers(summary, errors, clock.seconds(), request.as_json);
}

void answer_live(const Model& model, const FrontEnd& front_end, const PictureRequest& request) try {
  if (isatty(STDIN_FILENO) != 0)
    fail<InputError>("is a terminal; pipe ", front_end.is_sound() ? "WAV from arecord" : "lines of readings",
                     " into it");
  Classifier classify(model);
  int answers = 0;
  WindowStream stream = answering(classify, front_end, 0, [&](const TimedAnswer& own) {
    print(describe_timed(own, model, "-", request), request.as_json);
    ++answers;
  });
  const auto push = [&](std::span<const float> block) { stream.push(block); };
  front_end.is_sound() ? stream_sound("-", front_end.rate, push)
                       : stream_readings(std::cin, front_end.sensors, push);
  stream.finish();
  if (answers == 0) fail<InputError>("ended before the first frame");
} catch (const InputError& error) {
  fail<InputError>("standard input: ", error.what());
}

}  // namespace

void predict_recordings(const Model& model, const PictureRequest& request, const std::string& encoding) {
  const FrontEnd& front_end = model.graph[0].framing.front_end.value();
  const bool is_live = std::ranges::count(request.paths, "-") > 0;
  if (is_live && request.paths.size() > 1) fail<InputError>("give either files, or - for standard input");
  if (request.raw || request.device_threads) fail<InputError>("--raw and --device-threads are for pictures");
  is_live ? answer_live(model, front_end, request) : answer_files(model, front_end, request, encoding);
}

}  // namespace snug
