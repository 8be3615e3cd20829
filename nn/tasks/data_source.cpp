#include <algorithm>
#include <fstream>
#include <unordered_set>

#include <snug/apps/cli/data_options.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/data/images.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

/// Whether `path` is a file that names pictures in most of its first lines, or a CSV file beside pictures.
bool is_label_table(const fs::path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return false;
  if (lower_case(path.extension()) == ".csv" &&
      std::ranges::any_of(visible_files(absolute(path).parent_path()), is_picture_name))
    return true;
  std::string start(4096, '\0');
  start.resize(std::ifstream(path).read(start.data(), std::ssize(start)).gcount());
  const std::vector<std::string> lines = split(lower_case(start), '\n');
  const auto names_picture = [](const std::string& line) {
    return std::ranges::any_of(
        std::array{".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".webp"},
        [&](const char* extension) { return line.find(extension) != std::string::npos; });
  };
  return 2 * std::ranges::count_if(lines, names_picture) > std::ssize(lines);
}

void parse_resolution(const std::string& text, InputOptions& input) {
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  if (sides.size() > 2)
    fail<InputError>("expected a height such as 96, or a size such as 160x120, got '", text, "'");
  input.height = parse_whole(sides.back(), 4, 1024);
  input.width = sides.size() == 2 ? parse_whole(sides[0], 4, 4096) : 0;
}

}  // namespace

InputOptions InputOptions::of(const InputShape& input) {
  return {.height = input.height,
          .width = input.width,
          .frame = input.framing.frame,
          .grey = input.channels == 1,
          .fixed = true};
}

InputOptions InputOptions::or_else(const InputOptions& other) const {
  InputOptions both = height > 0 ? *this : other;
  both.frame = frame ? frame : other.frame;
  both.grey = grey || other.grey;
  both.square = square || other.square;
  return both;
}

std::vector<Option> DataOptions::options(bool required, bool cutting) {
  std::vector<Option> all{
      text_option("--data", "PATH", path, "A folder of labelled photos, CIFAR or IDX files, or text"),
      text_option("--encoding", "NAME", text.encoding,
                  "Of the text or the table of labels, such as windows-1252 (default: UTF-8)")};
  all[0].required = required;
  if (!cutting) return all;
  const auto rule = [](const std::string& name) {
    if (name != "prose" && name != "spaces") fail<InputError>("expected prose or spaces, got '", name, "'");
    return name == "prose" ? TokenRule::prose : TokenRule::spaces;
  };
  const auto frame = [](const std::string& name) {
    const auto* found = std::ranges::find(frame_names, name);
    if (found == frame_names.end()) fail<InputError>("expected crop, squash or pad, got '", name, "'");
    return static_cast<Frame>(found - frame_names.begin());
  };
  return join(
      {all,
       {{"--resolution", "H|WxH",
         "The height, or the size, to scale pictures to (default: searched, or about 32x32)",
         [this](const std::string& size) { parse_resolution(size, input); }},
        option("--frame", "crop|squash|pad", input.frame, frame,
               "For pictures of other proportions than the model's (default: squash)"),
        flag("--grey", input.grey, "Make a model that takes grey pictures"),
        option("--tokens", "prose|spaces", text.rule, rule, "How to cut the text (default: guessed from it)"),
        whole_option("--vocabulary", text.words, 10, most_words,
                     "The most words to keep (default: 10000 for prose)")}});
}

bool DataOptions::looks_like_text() const {
  return !holds_images(path) && !looks_like_photos() && holds_text(path) && !is_label_table(path);
}

/// Photos may have a note or a label file beside each, and texts a few illustrations.
bool DataOptions::looks_like_photos() const {
  if (std::error_code absent; !holds_photos_ && !holds_images(path) && fs::is_directory(path, absent)) {
    const std::vector<fs::path> files = visible_files(path);
    std::unordered_set<std::string> picture_stems;
    Index pictures = 0;
    for (const fs::path& file : files) {
      if (!is_picture_name(file)) continue;
      picture_stems.insert(file.stem());
      ++pictures;
    }
    const auto is_own_text = [&](const fs::path& file) {
      return !picture_stems.contains(file.stem()) && holds_text(file);
    };
    holds_photos_ = pictures > 0 && 3 * pictures >= 2 * std::ranges::count_if(files, is_own_text);
  }
  return holds_photos_.value_or(false);
}

void DataOptions::require_text() const {
  if (holds_images(path) || looks_like_photos())
    fail<InputError>(path, ": holds pictures, and a recurrent network needs text");
  if (input.height > 0 || input.frame || input.grey)
    fail<InputError>("--resolution, --frame and --grey are for pictures");
}

void DataOptions::require_pictures() const {
  if (looks_like_text()) fail<InputError>(path, ": holds text, and this network needs pictures");
  if (is_label_table(path))
    fail<InputError>(
        path,
        ": a table of labels; name the folder that holds it and the pictures, or a folder of class folders");
  if (text.rule || text.words > 0) fail<InputError>("--tokens and --vocabulary are for text");
  if (!text.encoding.empty() && !looks_like_photos())
    fail<InputError>("--encoding is for text and for tables of labels");
}

void DataOptions::keep_first_defaults() {
  if (looks_like_photos()) input.frame = Frame::crop;
  text_by_position = true;
}

Task DataOptions::usual_task(bool is_text) const {
  if (is_text) return text.words > 0 ? Task::words(text.words) : Task::words();
  const int height = input.height > 0 ? input.height : Task{}.input.height;
  return {{height, input.width > 0 ? input.width : height, input.grey ? 1 : 3}};
}

}  // namespace snug
