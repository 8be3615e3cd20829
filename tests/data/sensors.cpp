#include <regex>
#include <set>

#include <snug/data/sensors/sensor_recordings.hpp>
#include <snug/data/signal/people.hpp>
#include <snug/data/signal/recording_files.hpp>
#include <snug/data/signal/recording_splits.hpp>

#include "recordings.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

struct TableReading {
  explicit TableReading(const std::string& text, const SignalOptions& options = {}) {
    const TemporaryFolder folder;
    write_new_files({{folder / "log.csv", text}});
    CHECK(signal_files_in(folder / "log.csv") == SignalFiles::sensors);
    set = read_sensors(folder / "log.csv", options, "",
                       {.warn = [&](const std::string& line) { warnings += line; }});
  }

  RecordingSet set;
  std::string warnings;
};

std::string rewritten(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

const std::string walk_and_run =
    swinging_rows(1, 40, Random(1), ",walk") + swinging_rows(3, 40, Random(2), ",run", 40);
const std::string motion_header = "time,x,y,z,label\n";

RecordingSet named_recordings(const std::vector<std::string>& files) {
  RecordingSet set{.classes = {"no", "yes"}, .rate = 100};
  for (const std::string& file : files)
    set.recordings.push_back({.file = file,
                              .label = file.starts_with("yes"),
                              .fingerprint = fingerprint(file),
                              .sound = std::vector<std::int16_t>(1000)});
  find_sources(set);
  return set;
}

}  // namespace

TEST_CASE("a table gives the same readings however it is saved") {
  const std::string table = motion_header + walk_and_run;
  const TableReading clean(table);
  REQUIRE((clean.set.classes == std::vector<std::string>{"run", "walk"} && clean.set.recordings.size() == 2));
  CHECK((clean.set.rate == 50 && clean.set.sensors.size() == 3 && clean.warnings.empty()));
  const std::string in_milliseconds =
      rewritten(rewritten(table, "\n(\\d)\\.(\\d\\d)", "\n170000000$1$2|0"), "\\|", "");
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + rewritten(table, "\n", "\r\n"), rewritten(rewritten(table, ",", ";"), "\\.", ","),
        rewritten(table, ",", "\t"), rewritten(table, ",", "  "), rewritten(table, ",", ", "),
        rewritten(table, "([^,\n]+)", "\"$1\""), rewritten(table, "\n", ",\n\n"), walk_and_run,
        "Logger 2\nRange,4\n\n" + motion_header + "s,g,g,g,\n" + walk_and_run, "# " + table,
        rewritten(table, "\n(\\d\\.\\d\\d)", "\n2024-05-01 12:00:0$1"), in_milliseconds}) {
    CAPTURE(saved.substr(0, 90));
    const RecordingSet set = TableReading(saved).set;
    REQUIRE(set.recordings.size() == 2);
    CHECK((set.rate == 50 && set.classes == clean.set.classes &&
           set.recordings[0].readings == clean.set.recordings[0].readings &&
           set.recordings[1].readings == clean.set.recordings[1].readings));
  }
}

TEST_CASE("gaps, missing values and text are named, and no recording crosses a gap") {
  const std::string rows = walk_and_run + swinging_rows(3, 40, Random(3), ",run", 500);
  const TableReading read("time,x,y,z,label,note,battery\n" +
                          rewritten(rewritten(rows, "\n", ",ok,3\n"), "\n0\\.10,[^,]*", "\n0.10,NaN"));
  for (const char* part : {"not numbers: 'note'", "column 'x': 1, the first in log.csv at reading 6",
                           "Gaps in time: 1, the first in log.csv at reading 81"})
    CHECK_HAS(read.warnings, part);
  REQUIRE((read.set.recordings.size() == 3 && read.set.sensors.size() == 3));
  const std::vector<float>& readings = read.set.recordings[0].readings;
  CHECK(readings[15] == doctest::Approx((readings[12] + readings[18]) / 2));
  CHECK(read.set.recordings[1].source == read.set.recordings[2].source);
}

TEST_CASE("a column that gives the class away is no sensor") {
  const TableReading read("time,x,y,z,label,code,subject\n" +
                          rewritten(rewritten(walk_and_run, "walk", "walk,1,ann"), "run", "run,2,bob"));
  CHECK((read.set.sensors.size() == 3 && read.set.recordings[1].person == "bob"));
  CHECK_HAS(error_of([] { TableReading(motion_header + walk_and_run, {.label = "kind"}); }),
            "no column 'kind'");
  CHECK_HAS(error_of([] { TableReading("time,x,y,z\n" + swinging_rows(1, 40, Random(1))); }),
            "no column of labels");
}

TEST_CASE("folders are no classes if a column gives one of them several labels") {
  const TemporaryFolder folder;
  for (int seed = 0; const std::string day : {"monday", "tuesday"}) {
    for (const std::string label : {"run", "walk"})
      write_new_files({{folder / fmt::format("{}/{}.csv", day, label),
                        motion_header + swinging_rows(1, 40, Random(seed++), "," + label)}});
  }
  CHECK(read_sensors(folder.path(), {}, "", {}).classes == std::vector<std::string>{"run", "walk"});
}

TEST_CASE("people are found in the names of files, and stay on one side") {
  const auto people_in = [](const char* pattern, const std::string& group = "") {
    std::vector<std::string> files;
    for (int i = 0; i < 48; ++i)
      files.push_back(fmt::format(fmt::runtime(pattern), i % 2 == 0 ? "no" : "yes",
                                  std::array{"ann", "bob", "cy", "di"}[i / 12], i / 12, i % 12 / 2));
    RecordingSet set = named_recordings(files);
    find_people(set, group, {});
    complete_splits(set, 100, {}, {});
    std::map<std::string, std::set<Part>> parts;
    for (const Recording& recording : set.recordings) parts[recording.person].insert(recording.part);
    for (const auto& [person, own] : parts) CHECK(own.size() == (person.empty() ? 3 : 1));
    return parts.size();
  };
  for (const char* pattern : {"{0}/{0}_{1}_{3}.wav", "{0}/{1}_nohash_{3}.wav", "{0}/{1}/{3}.wav",
                              "{0}/exp{3}_User0{2}.wav", "{0}/P{2}-{3}.wav"})
    CHECK_MESSAGE(people_in(pattern) == 4, pattern);
  CHECK(people_in("{0}/take{2}{3}.wav") == 1);
  CHECK(people_in("{0}/{1}_{3}.wav", "none") == 1);
  CHECK(people_in("{0}/{3}-{2}.wav", "2") == 4);
  CHECK(people_in("{0}/{3}x{2}.wav", "x(\\d)") == 4);
  CHECK_HAS(error_of([&] { people_in("{0}/{1}_{3}.wav", "speaker"); }), "finds nobody");
}

TEST_CASE("a lone recording is tested on its end, which alone counts as unseen") {
  RecordingSet set = named_recordings({"no/a.wav", "yes/a.wav"}), again = set;
  std::string warnings;
  const Fingerprints seen =
      complete_splits(set, 100, {}, {.warn = [&](const std::string& line) { warnings += line; }});
  CHECK_HAS(warnings, "the end of each");
  test_on_unseen(again, 100, seen);
  for (const RecordingSet& own : {set, again}) {
    CHECK(std::ranges::count(own.recordings, test_part, &Recording::part) == 2);
    for (const Recording& piece : own.recordings)
      CHECK((piece.part == test_part ? piece.start == 850 : piece.start + own.length_of(piece) <= 850));
  }
}

TEST_CASE("a test recording that is in training too is left out") {
  RecordingSet set = named_recordings(
      {"no/1.wav", "no/2.wav", "no/3.wav", "yes/1.wav", "yes/2.wav", "yes/3.wav", "no/1.wav", "yes/4.wav"});
  set.recordings[6].part = set.recordings[7].part = test_part;
  complete_splits(set, 1000, {}, {});
  CHECK(std::ranges::count(set.recordings, test_part, &Recording::part) == 1);
}

}  // namespace snug::test
