#include <algorithm>
#include <set>

#include <snug/data/corpus.hpp>
#include <snug/data/io/byte_reader.hpp>
#include <snug/data/io/text_file.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/text/text_layout.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

/// In lower case, and without ".gz".
fs::path plain_name(const fs::path& file) {
  const std::string name = lower_case(file.filename());
  return name.ends_with(".gz") ? name.substr(0, name.size() - 3) : name;
}

bool is_text_name(const fs::path& file) {
  const std::string extension = plain_name(file).extension();
  return extension == ".txt" || extension == ".text" || extension == ".md" || extension == ".tokens" ||
         extension == ".raw";
}

/// Enough of a file to tell what it is, or nothing if it cannot be read.
std::optional<std::string> start_of(const fs::path& file) {
  if (std::error_code absent; !is_regular_file(file, absent)) return {};  // a pipe can be read only once
  std::vector<std::uint8_t> bytes(1 << 14);
  try {
    bytes.resize(ByteReader(file).read(bytes));
  } catch (const InputError&) {
    return {};
  }
  return std::string(bytes.begin(), bytes.end());
}

/// snug's JSON files name their format first, and its C starts with a comment.
bool is_from_snug(std::string_view start) {
  const std::string_view first_line = start.substr(0, start.find('\n'));
  return (start.starts_with('{') && start.substr(0, 40).find("\"snug-") != start.npos) ||
         (start.starts_with("/* A ") && first_line.find("model from snug.") != start.npos);
}

/// For a run that was written among the texts themselves. It names none of its files as text.
bool is_in_run_folder(const fs::path& file) {
  const auto is_run = [](const fs::path& folder) {
    return is_from_snug(start_of(folder / "run.json").value_or(""));
  };
  return !is_text_name(file) && is_run(file.parent_path());
}

/// Pictures go by name, which spares opening a folder of photos. A file that is named as text and cannot be
/// read counts, so that reading it gives the cause.
bool is_text(const fs::path& file) {
  if (is_picture_name(file) || plain_name(file).extension() == ".svg") return false;
  const std::optional<std::string> start = start_of(file);
  return start ? starts_as_text(*start) && !is_from_snug(*start) && !is_in_run_folder(file)
               : is_text_name(file);
}

bool is_named_or_is_text(const fs::path& file) { return is_text_name(file) || is_text(file); }

/// As in ptb.valid.txt, wiki.train.tokens or test.txt. Such names leave no doubt.
TextLayout split_by_exact_names(const Files& texts, bool first_words_only) {
  // The only ones that were known when models had no fingerprints.
  static const std::set<std::string> first_words{"train", "training", "valid", "validation",
                                                 "val",   "dev",      "test",  "testing"};
  TextLayout layout;
  for (const fs::path& file : texts) {
    const std::string stem = plain_name(file).stem(), word = stem.substr(stem.find_last_of('.') + 1);
    if (!is_text_name(file) || (first_words_only && !first_words.contains(word))) continue;
    if (const std::optional<Part> part = part_named(word)) layout.files[*part].push_back(file);
  }
  return layout;
}

/// The words of a name but for its split's: "my" and "txt" for both "my_train_2.txt" and "MyTest.txt".
std::vector<std::string> other_words(const fs::path& name) {
  std::vector<std::string> words = words_in_name(name);
  std::erase_if(words, [](const std::string& word) { return word == "gz" || part_named(word); });
  return words;
}

bool is_about_the_data(const fs::path& file) {
  const std::string name = plain_name(file);
  return name.starts_with("readme") || name.starts_with("licen");
}

/// As in my_train.txt, train.en.txt or train/part.txt, by the first or the `innermost` name on each file's
/// path that gives a split. Among other notes, train_stations.txt and test_results.txt are no splits: there
/// the names must agree but for the split's word.
TextLayout split_by_words(const fs::path& folder, const Files& texts, bool innermost) {
  TextLayout layout;
  std::set<std::vector<std::string>> training_names, held_out_names;
  bool has_other_texts = false;
  for (const fs::path& file : texts) {
    const fs::path relative = file.lexically_relative(folder);
    Files names(relative.begin(), relative.end());
    if (innermost) std::ranges::reverse(names);
    std::optional<Part> part;
    for (const fs::path& name : names) {
      part = part_in_name(name);
      if (!part) continue;
      layout.files[*part].push_back(file);
      (part == train_part ? training_names : held_out_names).insert(other_words(name));
      break;
    }
    has_other_texts |= !part && !is_about_the_data(file);
  }
  const bool names_agree =
      std::ranges::any_of(held_out_names, [&](const auto& name) { return training_names.contains(name); });
  return names_agree || !has_other_texts ? layout : TextLayout{};
}

void add_own_output(const Folder& folder, Files& folders) {
  if (folder.is_own_output) folders.push_back(folder.path);
  for (const Folder& inner : folder.folders) add_own_output(inner, folders);
}

TextLayout find(const fs::path& path, bool (*is_wanted)(const fs::path&), bool exact_names_only) {
  if (std::error_code absent; !is_directory(path, absent)) return {path, {{{path}}}};
  const Folder folder = read_folder(path);
  const Files all = visible_files(folder);
  Files texts;
  std::ranges::copy_if(all, std::back_inserter(texts), [&](const fs::path& file) {
    // Mikolov's folder also has the same text letter by letter.
    return !file.filename().string().starts_with("ptb.char.") && is_wanted(file);
  });
  if (texts.empty()) {
    fail<InputError>(path.string(), ": holds no text file",
                     std::ranges::any_of(all, is_text_name) ? "; for UTF-16, give --encoding utf-16le" : "");
  }
  TextLayout layout = split_by_exact_names(texts, exact_names_only);
  for (const bool innermost : {false, true}) {
    if (!layout.is_split() && !exact_names_only) layout = split_by_words(path, texts, innermost);
  }
  if (!layout.is_split()) layout.files = {texts};
  layout.path = path;
  std::ranges::copy_if(all, std::back_inserter(layout.passed_over), [&](const fs::path& file) {
    return std::ranges::none_of(layout.files,
                                [&](const Files& part) { return std::ranges::binary_search(part, file); });
  });
  add_own_output(folder, layout.passed_over);
  return layout;
}

}  // namespace

TextLayout find_texts(const fs::path& path, bool has_encoding) {
  return find(path, has_encoding ? is_named_or_is_text : is_text, false);
}

TextLayout find_texts_by_name(const fs::path& path) { return find(path, is_text_name, true); }

bool holds_text(const fs::path& path) {
  std::error_code absent;
  return is_directory(path, absent) ? std::ranges::any_of(visible_files(path), is_named_or_is_text)
                                    : is_named_or_is_text(path);
}

}  // namespace snug
