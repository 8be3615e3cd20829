// Writing results without harm to what is there.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace snug {

/// With those above it. The empty path is the current folder.
void make_folder(const std::filesystem::path& path);

using NewFiles = std::vector<std::pair<std::filesystem::path, std::string>>;

/// Makes their folders too. Unless `replace` is set, writes none if any is there already with other contents.
void write_new_files(const NewFiles& files, bool replace = false);

}  // namespace snug
