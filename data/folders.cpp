#include <algorithm>
#include <regex>
#include <set>

#include <snug/data/folders.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

namespace fs = std::filesystem;

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir";
}

std::vector<fs::path> visible_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  fs::path last = folder;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    last = entry->path();
    if (entry.depth() > 16)
      fail<InputError>(last.string(), ": folders nest too deeply, or a link leads in a circle");
    if (is_hidden(last)) {
      entry.disable_recursion_pending();
    } else if (std::error_code broken; !entry->is_directory(broken) && !entry->is_other(broken)) {
      files.push_back(last);
    }
  }
  if (error) fail<InputError>(last.string(), ": ", error.message());
  std::ranges::sort(files);
  return files;
}

std::string lower_case(std::string ascii) {
  for (char& c : ascii) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return ascii;
}

std::optional<Part> part_named(const std::string& word) {
  const std::string name = lower_case(word);
  if (name == "train" || name == "training") return train_part;
  if (name == "valid" || name == "validation" || name == "val" || name == "dev") return validation_part;
  return name == "test" || name == "testing" ? std::optional(test_part) : std::nullopt;
}

std::optional<Part> part_in_name(const std::string& name) {
  static const std::regex word("[A-Z]?[a-z]+|[A-Z]+");
  std::set<Part> parts;
  for (std::sregex_iterator match(name.begin(), name.end(), word), end; match != end; ++match) {
    if (const std::optional<Part> part = part_named(match->str())) parts.insert(*part);
  }
  return parts.size() == 1 ? std::optional(*parts.begin()) : std::nullopt;
}

}  // namespace snug
