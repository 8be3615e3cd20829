// Walking users' folders, and what their names say.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace snug {

/// Its recordings are no class. They are mixed into the others in training.
constexpr const char* background_noise_folder = "_background_noise_";

/// The kind of file that a data set's examples are.
struct Medium {
  bool (*is_example)(const std::filesystem::path& file) = nullptr;  // by its name
  const char* noun = "";
  const char* advice = "";  // on how to lay them out
};

/// A folder with all in it that is not hidden. Hidden is also what macOS and Synology drives leave beside
/// pictures.
struct Folder {
  std::filesystem::path path;
  std::vector<std::filesystem::path> files;  // sorted
  std::vector<Folder> folders;               // sorted
  bool is_own_output = false;                // a run folder or a C export, which is not looked into
  Medium medium;                             // where a data set is looked for in it
};

/// Links to folders are followed, to a depth of 16.
Folder read_folder(const std::filesystem::path& path, const Medium& medium = {});

/// The files at any depth, in an order that does not depend on the file system.
std::vector<std::filesystem::path> visible_files(const Folder& folder);
std::vector<std::filesystem::path> visible_files(const std::filesystem::path& folder);

std::string lower_case(std::string ascii);
/// The runs of ASCII letters, in lower case: "myTrain_set2" has "my", "train" and "set".
std::vector<std::string> words_in_name(const std::string& name);
/// In Unicode's NFC, since macOS writes an accent as a character of its own. Nothing if it is not UTF-8.
std::optional<std::string> composed_name(const std::string& name);

enum Part { train_part, validation_part, test_part };

/// The split that a word such as "Train", "val" or "testset" names.
std::optional<Part> part_named(const std::string& word);
/// The one split that the words of a longer name give, as in "training_set", "seg_test" or "my_train.en.txt".
std::optional<Part> part_in_name(const std::string& name);

}  // namespace snug
