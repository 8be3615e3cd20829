#include <algorithm>
#include <fstream>
#include <sstream>
#include <unordered_set>

#include <snug/data/images.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/nn/tasks/data_source.hpp>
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
  const auto names_picture = [](const std::string& line) {
    return std::ranges::any_of(
        std::array{".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".webp"},
        [&](const char* extension) { return line.find(extension) != std::string::npos; });
  };
  int lines = 0, naming = 0;
  std::istringstream text(lower_case(start) + '\n');
  for (std::string line; std::getline(text, line); ++lines) naming += names_picture(line) ? 1 : 0;
  return 2 * naming > lines;
}

void refuse_signals(const DataSource& source, const char* wanted) {
  if (source.signal_files() != SignalFiles::none)
    fail<InputError>(source.path, ": holds recordings of sound or sensors, and this network needs ", wanted);
  if (source.signal.is_set())
    fail<InputError>("--window, --sample-rate, --group and --label are for sound and sensors");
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
  both.camera = camera ? camera : other.camera;
  both.grey = grey || other.grey;
  both.square = square || other.square;
  return both;
}

SignalFiles DataSource::signal_files() const {
  if (!holds_signals) holds_signals = holds_images(path) ? SignalFiles::none : signal_files_in(path);
  return *holds_signals;
}

bool DataSource::looks_like_text() const {
  return signal_files() == SignalFiles::none && !holds_images(path) && !looks_like_photos() &&
         holds_text(path) && !is_label_table(path);
}

/// Photos may have a note or a label file beside each, and texts a few illustrations.
bool DataSource::looks_like_photos() const {
  if (std::error_code absent; !holds_photos && signal_files() == SignalFiles::none && !holds_images(path) &&
                              fs::is_directory(path, absent)) {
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
    holds_photos = pictures > 0 && 3 * pictures >= 2 * std::ranges::count_if(files, is_own_text);
  }
  return holds_photos.value_or(false);
}

void DataSource::require_signals() const {
  if (std::error_code error; !fs::exists(path, error)) fail<InputError>(path, ": no such file or folder");
  if (signal_files() == SignalFiles::none)
    fail<InputError>(path,
                     ": holds neither sound files nor CSV files of readings, and this network needs those");
  if (input.height > 0 || input.frame || input.grey || input.camera || text.rule || text.words > 0)
    fail<InputError>(
        "--resolution, --frame, --grey, --camera, --tokens and --vocabulary are not for sound or sensors");
}

void DataSource::require_text() const {
  refuse_signals(*this, "text");
  if (holds_images(path) || looks_like_photos())
    fail<InputError>(path, ": holds pictures, and a recurrent network needs text");
  if (input.height > 0 || input.frame || input.grey)
    fail<InputError>("--resolution, --frame and --grey are for pictures");
}

void DataSource::require_pictures() const {
  refuse_signals(*this, "pictures");
  if (looks_like_text()) fail<InputError>(path, ": holds text, and this network needs pictures");
  if (is_label_table(path))
    fail<InputError>(
        path,
        ": a table of labels; name the folder that holds it and the pictures, or a folder of class folders");
  if (text.rule || text.words > 0) fail<InputError>("--tokens and --vocabulary are for text");
  if (!text.encoding.empty() && !looks_like_photos())
    fail<InputError>("--encoding is for text and for tables of labels");
}

void DataSource::keep_first_defaults() {
  if (looks_like_photos()) input.frame = Frame::crop;
  text_by_position = true;
}

}  // namespace snug
