#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/sensors/cells.hpp>
#include <snug/data/sensors/sensor_files.hpp>
#include <snug/data/sensors/sensor_recordings.hpp>
#include <snug/data/signal/people.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_bytes_in_all = 4'000'000'000;
constexpr std::size_t max_sensor_classes = 1000;

/// Where the files lie, and what their folders say.
struct SensorLayout {
  fs::path root;
  std::vector<PhotoFile> files;
  std::vector<std::string> classes;   // none without class folders
  std::vector<std::string> warnings;  // which hold if those give the labels
};

/// By "train/a.csv" or "test_data.csv".
Part part_by_path(const fs::path& inner) {
  for (const fs::path& name : inner) {
    if (const std::optional<Part> part = part_in_name(name.stem())) return *part;
  }
  return train_part;
}

SensorLayout without_classes(const fs::path& path) {
  if (!is_directory(path)) return {path.parent_path(), {{path}}};
  SensorLayout layout{path};
  for (const fs::path& file : visible_files(path)) {
    if (is_sensor_name(file)) layout.files.push_back({file, 0, part_by_path(file.lexically_relative(path))});
  }
  return layout;
}

SensorLayout find_sensor_layout(const fs::path& path, const std::string& encoding) {
  if (!is_directory(path)) return without_classes(path);
  try {
    const PhotoLayout layout = find_examples(path, {is_sensor_name, "CSV file"}, encoding);
    return {path, layout.files, layout.classes, layout.warnings};
  } catch (const InputError&) {
    return without_classes(path);  // a column may give the labels
  }
}

/// The columns that most files have, and that change within a stretch. One that does not is a setting or an
/// identifier, which would give the class away.
std::vector<Sensor> choose_sensors(const std::vector<SensorFile>& files, const ReadingLog& log) {
  std::map<std::string, std::size_t> files_with;
  std::set<std::string> changing;
  std::vector<std::string> names;
  for (const SensorFile& file : files) {
    for (const SensorColumn* column : file.roles.sensors) {
      const std::string key = column_key(column->name);
      if (files_with[key]++ == 0) names.push_back(column->name);
      if (!changing.contains(key) && changes_within_stretch(*column, file)) changing.insert(key);
    }
  }
  std::vector<Sensor> sensors;
  for (const std::string& name : names) {
    const std::string key = column_key(name);
    if (2 * files_with[key] <= files.size()) {
      log.warn(fmt::format("Left out the column '{}': only {} of {} files have it.", name, files_with[key],
                           files.size()));
    } else if (!changing.contains(key)) {
      log.note(fmt::format("Left out the column '{}': it never changes within a recording.", name));
    } else {
      sensors.push_back({name});
    }
  }
  if (sensors.empty())
    fail<InputError>("no column holds readings: numbers that change from row to row under one label");
  if (sensors.size() > FrontEnd::max_sensors)
    fail<InputError>(sensors.size(), " sensors are over the limit of ", FrontEnd::max_sensors);
  return sensors;
}

/// That of most files, to three digits.
double usual_rate(const std::vector<SensorFile>& files, const ReadingLog& log) {
  std::vector<const SensorFile*> timed;
  for (const SensorFile& file : files) {
    if (file.timeline.rate > 0) timed.push_back(&file);
  }
  if (timed.empty()) {
    log.note("There is no column of times, so the rate is unknown; --sample-rate gives it.");
    return 0;
  }
  std::ranges::sort(timed, {}, [](const SensorFile* own) { return own->timeline.rate; });
  const SensorFile& middle = *timed[timed.size() / 2];
  const double rate = std::stod(fmt::format("{:.3g}", middle.timeline.rate));
  log.note(fmt::format("{:g} Hz, by the column '{}' in {}; --sample-rate overrides that.", rate,
                       middle.roles.time->name, middle.timeline.unit));
  return rate;
}

class SensorReader {
 public:
  SensorReader(const fs::path& path, const SignalOptions& options, const std::string& encoding,
               const ReadingLog& log)
      : options_(options), log_(log), layout_(find_sensor_layout(path, encoding)), remarks_(layout_.root) {
    read_files(encoding);
  }

  RecordingSet read() {
    by_column_ = layout_.classes.empty() || !options_.label.empty() || column_overrules_folders();
    if (!by_column_) std::ranges::for_each(layout_.warnings, log_.warn);
    set_.sensors = options_.front_end ? options_.front_end->sensors : choose_sensors(files_, log_);
    set_.rate = options_.front_end ? options_.front_end->rate
                : options_.rate    ? *options_.rate
                                   : usual_rate(files_, log_);

    std::vector<std::string> errors;
    for (SensorFile& file : files_) try {
        if (options_.rate) file.timeline.rate = *options_.rate;
        add_recordings(file);
      } catch (const InputError& error) {
        errors.push_back(file.place.path.string() + ": " + error.what());
      }
    if (errors.size() == files_.size()) throw InputError(errors[0]);
    warn_of_unread(errors, log_);
    remarks_.tell(log_);
    number_classes();
    if (const SensorColumn* person = files_[0].roles.person) {
      note_people(set_, "the column '" + person->name + "'", log_);
    } else {
      find_people(set_, options_.group, log_);
    }
    return std::move(set_);
  }

 private:
  /// Folders may also be of people or of days. They are no classes if one of them holds several labels.
  bool column_overrules_folders() const {
    std::map<int, std::string> label_by_folder;
    for (const SensorFile& file : files_) {
      const SensorColumn* column = file.roles.label;
      for (std::size_t row = 0; column && row < file.table->rows; ++row) {
        if (row > 0 && column->is_same_at(row, row - 1)) continue;
        const std::string label = lower_case(column->text_at(row));
        if (!label.empty() && label_by_folder.emplace(file.place.label, label).first->second != label)
          return true;
      }
    }
    return false;
  }

  void read_files(const std::string& encoding) {
    std::uintmax_t bytes = 0;
    for (std::error_code absent; const PhotoFile& file : layout_.files)
      bytes += exists(file.path, absent) ? file_size(file.path, absent) : 0;
    if (bytes > max_bytes_in_all)
      fail<InputError>(layout_.root.string(), ": ", bytes / 1'000'000,
                       " MB of readings are over the limit of ", max_bytes_in_all / 1'000'000);
    if (layout_.files.empty()) fail<InputError>(layout_.root.string(), ": holds no CSV files");
    SignalOptions options = options_;
    if (!layout_.classes.empty() && options.group.find_first_not_of("0123456789") == std::string::npos)
      options.group.clear();  // in class folders, a number means a field of the files' names
    files_.resize(layout_.files.size());
    const std::vector<std::string> errors = read_each(
        static_cast<int>(files_.size()),
        [&](int i) {
          files_[i] = read_sensor_file(layout_.files[i], encoding, options,
                                       layout_.classes.empty() || !options.label.empty());
        },
        log_);
    std::erase_if(files_, [](const SensorFile& file) { return !file.table; });
    if (files_.empty()) throw InputError(errors[0]);
    warn_of_unread(errors, log_);
  }

  void add_recordings(const SensorFile& file) {
    const ColumnRoles& roles = file.roles;
    if (by_column_ && !roles.label)
      fail<InputError>(
          "it has no column of labels; name one with --label, or give each class a folder of its own, such "
          "as motion/walk and motion/run");
    for (auto& [stretch, recording] : recordings_in(file, set_.sensors, set_.rate, remarks_)) {
      const auto cell = [&, row = stretch.first_row](const SensorColumn* column) {
        return column ? column->text_at(row) : "";
      };
      const std::string label = by_column_ ? cell(roles.label) : layout_.classes[file.place.label];
      // "none" and "null" are usual names for the class of all else.
      if (by_column_ && is_missing_value(label) && !lower_case(label).starts_with("no") &&
          lower_case(label) != "null") {
        remarks_.unlabelled_rows += set_.length_of(recording);
        continue;
      }
      recording.part = part_named(cell(roles.split)).value_or(file.place.part);
      recording.person = cell(roles.person);
      recording.source = recording.file + '\n' + recording.person;
      // A file is one recording, unless it numbers its takes or holds all of a split.
      for (const SensorColumn* take : roles.takes) recording.source += '\n' + cell(take);
      if (roles.takes.empty() && by_column_ && is_alone_in_split(file))
        recording.source += '\n' + std::to_string(stretch.run);
      if (!roles.takes.empty() && by_column_) recording.source += '\n' + label;
      labels_.push_back(by_column_ ? spellings_.emplace(lower_case(label), label).first->second : label);
      set_.recordings.push_back(std::move(recording));
    }
  }

  bool is_alone_in_split(const SensorFile& file) const {
    return files_.size() <= 3 && std::ranges::count(files_, file.place.part, [](const SensorFile& own) {
                                   return own.place.part;
                                 }) == 1;
  }

  void number_classes() {
    const std::set<std::string> names(labels_.begin(), labels_.end());
    if (names.size() > max_sensor_classes)
      fail<InputError>(names.size(), " different labels are over the limit of ", max_sensor_classes,
                       "; --label names the right column");
    set_.classes.assign(names.begin(), names.end());
    for (std::size_t i = 0; i < labels_.size(); ++i)
      set_.recordings[i].label =
          static_cast<int>(std::ranges::lower_bound(set_.classes, labels_[i]) - set_.classes.begin());
    if (by_column_ && files_[0].roles.label)
      log_.note("Labels from the column '" + files_[0].roles.label->name + "'.");
    if (!by_column_) find_sources(set_);
  }

  const SignalOptions& options_;
  const ReadingLog& log_;
  SensorLayout layout_;
  Remarks remarks_;
  std::vector<SensorFile> files_;
  bool by_column_ = false;
  RecordingSet set_;
  std::vector<std::string> labels_;               // by recording
  std::map<std::string, std::string> spellings_;  // the first of each label, by its lower case
};

}  // namespace

RecordingSet read_sensors(const fs::path& path, const SignalOptions& options, const std::string& encoding,
                          const ReadingLog& log) {
  return SensorReader(path, options, encoding, log).read();
}

std::vector<Recording> read_readings_for(const FrontEnd& front_end, const fs::path& file,
                                         const std::string& encoding, const ReadingLog& log) {
  SensorFile table = read_sensor_file({file}, encoding, {}, false);
  table.roles.label = nullptr;
  Remarks remarks(file.parent_path());
  std::vector<Recording> recordings;
  try {
    for (auto& [stretch, recording] : recordings_in(table, front_end.sensors, front_end.rate, remarks))
      recordings.push_back(std::move(recording));
  } catch (const InputError& error) {
    fail<InputError>(file.string(), ": ", error.what());
  }
  remarks.tell(log);
  return recordings;
}

}  // namespace snug
