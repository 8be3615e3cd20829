// How long-running library code speaks. It prints nothing itself.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace snug {

/// How far one stage of the work has come. A stage is announced with nothing done, and closed with
/// `has_ended`.
struct Progress {
  std::string stage, unit;        // such as "training" and "steps"
  std::optional<double> seconds;  // that the stage will take, if it goes by the clock
  double fraction = 0;
  int units_done = 0;
  std::string detail;  // such as "  best 81.20%", with its leading spaces
  bool has_ended = false;
};

/// Any member may be left empty. Notes and warnings are single lines.
struct Observer {
  std::function<void(const std::string&)> on_note;
  /// Something that bears on how far the result can be trusted.
  std::function<void(const std::string&)> on_warning;
  /// Must not throw when a stage has ended.
  std::function<void(const Progress&)> on_progress;

  void note(const std::string& line) const {
    if (on_note) on_note(line);
  }
  void warn(const std::string& line) const {
    if (on_warning) on_warning(line);
  }
};

/// One stage of the work, from this object's construction to its destruction. The observer must outlive it.
class StageProgress {
 public:
  StageProgress(const Observer& observer, std::string stage, std::string unit,
                std::optional<double> seconds = {})
      : observer_(observer), progress_{std::move(stage), std::move(unit), seconds} {
    send();
  }
  ~StageProgress() {
    progress_.has_ended = true;
    send();
  }
  StageProgress(const StageProgress&) = delete;
  StageProgress& operator=(const StageProgress&) = delete;

  void update(double fraction, int units_done, std::string detail = "") {
    progress_.fraction = fraction;
    progress_.units_done = units_done;
    progress_.detail = std::move(detail);
    send();
  }

 private:
  void send() const {
    if (observer_.on_progress) observer_.on_progress(progress_);
  }

  const Observer& observer_;
  Progress progress_;
};

}  // namespace snug
