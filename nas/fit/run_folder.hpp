#pragma once

#include <filesystem>
#include <optional>

#include <snug/nas/fit/run.hpp>
#include <snug/nn/train/checkpoints.hpp>

namespace snug {

/// A folder that no other process of snug can have at the same time.
class FolderLock {
 public:
  FolderLock() = default;
  ~FolderLock() { release(); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// False if another has it. The lock ends with the process, however that ends.
  bool take(const std::filesystem::path& folder);
  void release();

 private:
  int descriptor_ = -1;
};

/// Where a search or a training leaves its files. The same command goes on from what it finds there, and
/// nothing that another left is ever overwritten. Of several ranks only the leader sees it, and tells the
/// others.
class RunFolder {
 public:
  /// Looks at `RunSettings::out`, or without that for an unfinished run of this command under runs/. Makes
  /// nothing yet.
  RunFolder(const std::string& command, const CommandLine& options, Run& run);

  /// `inputs` identifies what the command read. Refuses a folder where another command, this one on other
  /// inputs, or someone else has left any of `files`. The first of them is the result: without it, the run
  /// counts as unfinished.
  void claim(const Json& inputs, const std::vector<std::string>& files);
  /// After that, makes the loops that start next go on from the checkpoint, if there is one.
  void resume();
  bool has(const std::string& file) const;
  /// Whether this command has been started here before.
  bool has_begun() const { return has_begun_; }

  /// A run keeps the version that it began with, and that version's defaults. One of the first version goes
  /// on from what can still be used if it is read differently now.
  bool is_of_first_version() const { return record_.at("version") == 1; }
  /// Renames the checkpoint and any trained model, so that the phase under way starts again, and says why.
  void set_progress_aside(const std::string& reason);

  std::filesystem::path operator/(const std::string& file) const { return path_ / file; }
  /// The result, if this same command has finished here before.
  const std::optional<Summary>& finished() const { return finished_; }
  /// Draws the report of a finished run again if it is gone.
  void restore_report() const;
  Checkpoints* checkpoints() { return &checkpoints_; }

  /// For what comes from the clock or the machine: `find` is called only if this run has not recorded it yet.
  Json once(const std::string& name, const std::function<Json()>& find);
  void record(const std::string& name, const Json& value);
  void forget(const std::string& name);
  bool has_recorded(const std::string& name) const { return record_.at("recorded").contains(name); }

  /// `once` for the tests of augmentation.
  RecordedAnswer recorded_answers();

  /// Writes the report and the result, and returns that with `next`, the command to run next.
  Summary finish(Summary summary, const std::string& next);

 private:
  void open(const std::filesystem::path& path);
  void take(const Json& inputs, std::vector<std::string> files);
  /// How the inputs differ from the earlier run's, or nothing if they do not.
  std::string changed_inputs() const;
  void choose_folder(bool may_resume);
  bool is_same_command() const;
  bool should_stop() const { return run_.observer.should_stop && run_.observer.should_stop(); }
  void write_record() const;
  void write_checkpoint(const TensorFile& file);

  Run& run_;
  std::filesystem::path path_;
  FolderLock lock_;
  Json record_, earlier_;
  bool has_begun_ = false, has_resumed_ = false;
  bool claimed_ = false;  // by this rank
  std::optional<Summary> finished_;
  Stopwatch since_checkpoint_;
  Checkpoints checkpoints_;
};

}  // namespace snug
