// Walking users' folders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace snug {

/// Also what macOS and Synology drives leave beside pictures.
bool is_hidden(const std::filesystem::path& path);

/// All under `folder` that are not hidden, in an order that does not depend on the file system. Links to
/// folders are followed, to a depth of 16.
std::vector<std::filesystem::path> visible_files(const std::filesystem::path& folder);

std::string lower_case(std::string ascii);

enum Part { train_part, validation_part, test_part };

/// The split that a word such as "Train" or "val" names.
std::optional<Part> part_named(const std::string& word);
/// The one split that the words of a longer name give, as in "training_set", "seg_test" or "my_train.en.txt".
std::optional<Part> part_in_name(const std::string& name);

}  // namespace snug
