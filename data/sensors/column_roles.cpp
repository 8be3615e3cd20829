#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/io/folders.hpp>
#include <snug/data/sensors/column_roles.hpp>
#include <snug/data/signal/people.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

using Words = std::set<std::string>;

const Words label_words{"label", "labels", "class", "activity", "gesture", "target"};
const Words possible_label_words{"category", "state", "action", "event",  "condition",
                                 "mode",     "type",  "motion", "status", "y"};
const Words take_words{"recording", "session", "trial",      "take", "experiment",
                       "exp",       "series",  "sequence",   "run",  "file",
                       "filename",  "segment", "repetition", "rep",  "id"};
const Words time_words{"time",    "timestamp", "timestamps", "t",    "ts",    "millis",  "micros",
                       "seconds", "sec",       "secs",       "s",    "ms",    "elapsed", "datetime",
                       "date",    "epoch",     "uptime",     "zeit", "temps", "tiempo"};
const Words counter_words{"index",   "idx",   "unnamed", "sample", "samples", "row",  "n",    "no",
                          "counter", "count", "packet",  "seq",    "id",      "step", "tick", "frame"};

bool is_named(const SensorColumn& column, const Words& words) {
  return std::ranges::any_of(words_in_name(column.name),
                             [&](const std::string& word) { return words.contains(word); });
}

bool is_unnamed(const std::string& name) { return name.starts_with("column "); }

/// How a column of numbers goes from row to row.
struct Steps {
  explicit Steps(const SensorColumn& column) {
    for (std::size_t row = 1; row < column.numbers.size(); ++row) {
      const double step = column.numbers[row] - column.numbers[row - 1];
      all += std::isnan(step) ? 0 : 1;
      up += step > 0, down += step < 0, by_one += step == 1;
    }
  }

  /// Apart from a jump back now and then, as from one recording to the next.
  bool go_one_way() const { return std::max(up, down) > 8 * std::min(up, down); }
  bool nearly_all(double count) const { return count > 0.9 * all; }

  double all = 0, up = 0, down = 0, by_one = 0;
};

/// Whether its value lasts for several rows at a time.
bool comes_in_runs(const SensorColumn& column) {
  std::size_t changes = 0;
  for (std::size_t row = 1; row < column.numbers.size(); ++row)
    changes += column.is_same_at(row, row - 1) ? 0 : 1;
  return 4 * changes < column.numbers.size();
}

class RoleFinder {
 public:
  explicit RoleFinder(const SensorTable& table) : table_(table) {
    for (const SensorColumn& column : table.columns) free_.push_back(&column);
  }

  ColumnRoles find(const SignalOptions& options, bool needs_label) {
    ColumnRoles roles;
    roles.label = take_chosen(options.label);
    if (!roles.label && !options.label.empty() && needs_label)
      fail<InputError>("--label: there is no column '", options.label, "', only ", names());
    roles.person = take_chosen(options.group);
    const SensorColumn* named_person = take_first(take_all([](const SensorColumn& own) {
      return std::ranges::any_of(words_in_name(own.name), is_word_for_person) && comes_in_runs(own);
    }));
    if (options.group.empty()) roles.person = named_person;
    roles.split = take_first(take_all([](const SensorColumn& own) {
      return !own.words.empty() && std::ranges::all_of(own.words, [](const std::string& word) {
        return part_named(word).has_value();
      }) && (own.words.size() > 1 || is_named(own, {"split", "set"}));
    }));

    // A class may be there both by name and by number. Neither must be taken for a sensor.
    Columns labels = take_all([](const SensorColumn& own) {
      return is_named(own, label_words) &&
             (!own.is_numeric() || comes_in_runs(own) || label_words.contains(lower_case(own.name)));
    });
    std::ranges::stable_sort(labels, {}, &SensorColumn::is_numeric);
    if (!roles.label) roles.label = take_first(labels);
    roles.time = take_time();
    roles.takes =
        take_all([](const SensorColumn& own) { return is_named(own, take_words) && comes_in_runs(own); });
    if (!roles.label && needs_label) roles.label = take_possible_label();
    for (const SensorColumn* column : free_)
      (column->is_numeric() ? roles.sensors : roles.text).push_back(column);
    return roles;
  }

 private:
  using Columns = std::vector<const SensorColumn*>;

  template <class Suits>
  Columns take_all(const Suits& suits) {
    Columns taken;
    std::erase_if(free_,
                  [&](const SensorColumn* column) { return suits(*column) && taken.emplace_back(column); });
    return taken;
  }

  static const SensorColumn* take_first(const Columns& columns) {
    return columns.empty() ? nullptr : columns[0];
  }

  /// By its name, or by its number from 1.
  const SensorColumn* take_chosen(const std::string& choice) {
    const auto by_name = [&](const SensorColumn& own) {
      return column_key(own.name) == column_key(choice) && !choice.empty();
    };
    const auto by_number = [&](const SensorColumn& own) {
      return std::to_string(&own - table_.columns.data() + 1) == choice;
    };
    const SensorColumn* named = take_first(take_all(by_name));
    return named ? named : take_first(take_all(by_number));
  }

  /// Takes the columns that count rows too. Of several clocks, the finest is the time.
  const SensorColumn* take_time() {
    const auto is_unnamed_clock = [&](const SensorColumn& own) {
      const Steps steps(own);
      return (is_unnamed(own.name) || own.name == "0" || &own == table_.columns.data()) &&
             table_.columns.size() > 1 && steps.all >= 8 && steps.nearly_all(steps.up) &&
             steps.down < 0.02 * steps.all;
    };
    take_all([&](const SensorColumn& own) {
      const Steps steps(own);
      return !own.is_clock() && !is_named(own, time_words) &&
             (is_named(own, counter_words) || is_unnamed_clock(own)) && steps.nearly_all(steps.by_one);
    });
    const Columns clocks = take_all([&](const SensorColumn& own) {
      const std::vector<std::string> words = words_in_name(own.name);
      // A unit such as m/s comes after the name.
      const bool is_time = (!words.empty() && time_words.contains(words[0])) ||
                           lower_case(own.name).find("time") != std::string::npos ||
                           is_named(own, {"millis", "elapsed", "epoch"});
      return own.is_numeric() &&
             (own.is_clock() || (is_time && Steps(own).go_one_way()) || is_unnamed_clock(own));
    });
    const auto changes = [](const SensorColumn* own) { return Steps(*own).up + Steps(*own).down; };
    return clocks.empty() ? nullptr : std::ranges::max(clocks, {}, changes);
  }

  const SensorColumn* take_possible_label() {
    const auto is_text = [](const SensorColumn& own) {
      return !own.is_numeric() && own.words.size() >= 2 && comes_in_runs(own);
    };
    const auto is_whole = [](double number) { return number == std::floor(number) || std::isnan(number); };
    const auto may_be_label = [&](const SensorColumn& own) {
      const bool is_last_of_unnamed = is_unnamed(own.name) && &own == &table_.columns.back();
      return (is_named(own, possible_label_words) || is_last_of_unnamed) && comes_in_runs(own) &&
             std::ranges::all_of(own.numbers, is_whole);
    };
    if (const SensorColumn* named = take_first(take_all(may_be_label))) return named;
    const auto texts = std::ranges::count_if(free_, [&](const SensorColumn* own) { return is_text(*own); });
    return texts == 1 ? take_first(take_all(is_text)) : nullptr;
  }

  std::string names() const {
    std::vector<std::string> all;
    for (const SensorColumn& column : table_.columns) all.push_back(column.name);
    return fmt::format("'{}'", fmt::join(all, "', '"));
  }

  const SensorTable& table_;
  Columns free_;
};

}  // namespace

ColumnRoles find_roles(const SensorTable& table, const SignalOptions& options, bool needs_label) {
  return RoleFinder(table).find(options, needs_label);
}

std::vector<const SensorColumn*> columns_for(const std::vector<Sensor>& sensors, const SensorTable& table,
                                             const ColumnRoles& roles) {
  const bool lacks_names = !table.has_header || is_unnamed(sensors[0].name);
  if (lacks_names && roles.sensors.size() == sensors.size()) return roles.sensors;
  std::vector<const SensorColumn*> columns;
  for (const Sensor& sensor : sensors) {
    const auto found = std::ranges::find(table.columns, column_key(sensor.name),
                                         [](const SensorColumn& own) { return column_key(own.name); });
    if (found == table.columns.end() || !found->is_numeric())
      fail<InputError>("it has no column of numbers '", sensor.name, "'");
    columns.push_back(&*found);
  }
  return columns;
}

}  // namespace snug
