#pragma once

#include <filesystem>
#include <optional>

#include <snug/apps/command_line.hpp>
#include <snug/apps/summary.hpp>

namespace snug {

/// Where a search or a training leaves its files. Nothing that an earlier run left there is ever overwritten.
class RunFolder {
 public:
  /// Claims `path`, or a new folder under runs/ if that is empty. `inputs` identifies what the command read.
  /// Refuses a folder where another command, or someone else, has left any of `files`. The first of them is
  /// the result: without it, the run counts as unfinished.
  RunFolder(const std::string& path, const std::string& command, const Given& given, const Json& inputs,
            const std::vector<std::string>& files);

  std::filesystem::path operator/(const std::string& file) const { return path_ / file; }
  /// The result, if this same command has finished here before.
  const std::optional<Summary>& finished() const { return finished_; }
  void finish(const Summary& summary);

 private:
  std::filesystem::path path_;
  Json record_;
  std::optional<Summary> finished_;
};

using NewFiles = std::vector<std::pair<std::filesystem::path, std::string>>;

/// Makes their folders too. Unless `replace` is set, writes none if any is there already with other contents.
void write_new_files(const NewFiles& files, bool replace = false);

}  // namespace snug
