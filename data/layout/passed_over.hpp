// What was left out of a data set, gathered into one sentence for each reason.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace snug {

class PassedOver {
 public:
  /// Sentences give paths from `root` on, so that a report shows nothing of the folders above it.
  explicit PassedOver(std::filesystem::path root) : root_(std::move(root)) {}

  /// As in "Passed over 2 <noun>s <reason>: a.jpg, b.jpg." `name` is given as it is.
  void add_named(const std::string& noun, const std::string& reason, const std::string& name);
  void add(const std::string& noun, const std::string& reason, const std::filesystem::path& path) {
    add_named(noun, reason, shown(path));
  }
  /// A file that is no `noun`. A licence, a README and what Windows leaves in folders go without saying.
  void add_other_file(const std::filesystem::path& file, const std::string& noun);

  std::string shown(const std::filesystem::path& path) const { return path.lexically_relative(root_); }
  std::vector<std::string> sentences() const;

 private:
  std::filesystem::path root_;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_;  // by noun and reason
};

}  // namespace snug
