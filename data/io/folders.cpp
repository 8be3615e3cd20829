#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <regex>
#include <set>

#include <utf8proc.h>

#include <snug/data/io/folders.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_folder = 16;

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir";
}

/// Whether snug wrote `folder`. Its files say so in their first lines.
bool is_own_output(const fs::path& folder) {
  const auto begins_with_mark = [](const fs::path& file, const char* mark) {
    if (std::error_code absent; !is_regular_file(file, absent)) return false;
    std::string start(200, ' ');
    std::ifstream(file).read(start.data(), std::ssize(start));
    return start.find(mark) != std::string::npos;
  };
  if (begins_with_mark(folder / "run.json", "\"snug-run\"") ||
      begins_with_mark(folder / "library.properties", "from snug"))
    return true;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".h" && begins_with_mark(entry->path(), "from snug")) return true;
  }
  return false;
}

Folder read_at_depth(const fs::path& path, const Medium& medium, int depth) {
  Folder folder{.path = path, .medium = medium};
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& inner = entry->path();
    if (depth > deepest_folder)
      fail<InputError>(inner.string(), ": folders nest too deeply, or a link leads in a circle");
    if (is_hidden(inner) || (medium.is_example && inner.filename() == background_noise_folder)) continue;
    if (std::error_code broken; entry->is_directory(broken)) {
      folder.folders.push_back(is_own_output(inner)
                                   ? Folder{.path = inner, .is_own_output = true, .medium = medium}
                                   : read_at_depth(inner, medium, depth + 1));
    } else if (entry->is_regular_file(broken) || !entry->is_other(broken)) {
      folder.files.push_back(inner);
    }
  }
  if (error) fail<InputError>(path.string(), ": ", error.message());
  std::ranges::sort(folder.files, {}, &fs::path::native);
  std::ranges::sort(folder.folders, {}, &Folder::path);
  return folder;
}

/// Files and folders take their turns by name.
void append_files(const Folder& folder, std::vector<fs::path>& files) {
  auto next = folder.files.begin();
  for (const Folder& inner : folder.folders) {
    while (next != folder.files.end() && *next < inner.path) files.push_back(*next++);
    append_files(inner, files);
  }
  files.insert(files.end(), next, folder.files.end());
}

}  // namespace

Folder read_folder(const fs::path& path, const Medium& medium) { return read_at_depth(path, medium, 0); }

std::vector<fs::path> visible_files(const Folder& folder) {
  std::vector<fs::path> files;
  append_files(folder, files);
  return files;
}

std::vector<fs::path> visible_files(const fs::path& folder) { return visible_files(read_folder(folder)); }

std::string lower_case(std::string ascii) {
  for (char& c : ascii) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return ascii;
}

std::vector<std::string> words_in_name(const std::string& name) {
  static const std::regex word("[A-Z]?[a-z]+|[A-Z]+");
  constexpr std::size_t longest_name = 255;  // of a file; std::regex overflows the stack on a far longer word
  const std::string start = name.substr(0, longest_name);
  std::vector<std::string> words;
  for (std::sregex_iterator match(start.begin(), start.end(), word), end; match != end; ++match)
    words.push_back(lower_case(match->str()));
  return words;
}

std::optional<std::string> composed_name(const std::string& name) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 128; })) return name;
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> text(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
  if (!text) return std::nullopt;
  return reinterpret_cast<const char*>(text.get());
}

std::optional<Part> part_named(const std::string& word) {
  std::string name = lower_case(word);
  for (const std::string_view ending : {"set", "data"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  if (name == "train" || name == "training") return train_part;
  if (name == "valid" || name == "validation" || name == "val" || name == "validate" || name == "dev" ||
      name == "eval" || name == "evaluation")
    return validation_part;
  return name == "test" || name == "testing" || name == "holdout" ? std::optional(test_part) : std::nullopt;
}

std::optional<Part> part_in_name(const std::string& name) {
  std::set<Part> parts;
  for (const std::string& word : words_in_name(name)) {
    if (const std::optional<Part> part = part_named(word)) parts.insert(*part);
  }
  return parts.size() == 1 ? std::optional(*parts.begin()) : std::nullopt;
}

}  // namespace snug
