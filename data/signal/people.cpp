#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/signal/people.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;
using People = std::vector<std::string>;  // by recording; empty where a name does not tell

constexpr std::array person_words{"user",        "subject",   "subj",  "speaker", "spk",   "person",
                                  "participant", "volunteer", "actor", "patient", "wearer"};

/// The runs of letters and digits, in lower case.
std::vector<std::string> fields_of(const std::string& name) {
  std::vector<std::string> fields(1);
  for (const char c : lower_case(name)) {
    if (static_cast<unsigned char>(c) >= 128 || std::isalnum(c) != 0) {
      fields.back() += c;
    } else if (!fields.back().empty()) {
      fields.emplace_back();
    }
  }
  if (fields.back().empty()) fields.pop_back();
  return fields;
}

template <class Find>
People each_person(const RecordingSet& set, const Find& find) {
  People people;
  for (const Recording& recording : set.recordings) people.push_back(find(recording));
  return people;
}

/// The pattern's first group, or else all that it matches.
std::string match_in(const std::string& text, const std::regex& pattern) {
  std::smatch match;
  return std::regex_search(text, match, pattern) ? match.str(match.size() > 1 ? 1 : 0) : "";
}

People people_by_option(const RecordingSet& set, const std::string& group) try {
  constexpr std::size_t longest_pattern = 200;  // std::regex overflows the stack on far longer ones
  if (group == "folder")
    return each_person(
        set, [](const Recording& own) { return fs::path(own.file).parent_path().filename().string(); });
  if (group.size() <= 2 && std::ranges::all_of(group, [](char c) { return c >= '0' && c <= '9'; })) {
    return each_person(set, [number = std::stoul(group)](const Recording& own) {
      const std::vector<std::string> fields = fields_of(fs::path(own.file).stem());
      return number >= 1 && number <= fields.size() ? fields[number - 1] : "";
    });
  }
  if (group.size() > longest_pattern) fail<InputError>("--group: at most ", longest_pattern, " characters");
  const std::regex pattern(group);
  return each_person(set, [&](const Recording& own) { return match_in(own.file, pattern); });
} catch (const std::regex_error&) {
  fail<InputError>("--group: '", group, "' is no column, field number or regular expression");
}

/// Nearly every recording has one, there are `fewest` or more, and most recordings are of people with several
/// classes. That rules out the classes' own names, and names that occur once.
bool could_be_people(const People& people, const RecordingSet& set, std::size_t fewest) {
  std::map<std::string, std::set<int>> labels;
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (!people[i].empty()) labels[people[i]].insert(set.recordings[i].label);
  }
  const auto unnamed = std::ranges::count(people, "");
  const auto versatile = std::ranges::count_if(
      people, [&](const std::string& person) { return !person.empty() && labels[person].size() >= 2; });
  return labels.size() >= fewest && 5 * unnamed <= std::ssize(people) && 2 * versatile >= std::ssize(people);
}

/// Names such as "take1" and "take2", or "a" and "b", count recordings and not people.
bool only_count(const People& people) {
  std::set<std::string> stems;
  for (const std::string& person : people) {
    const std::size_t last_letter = person.find_last_not_of("0123456789");
    if (last_letter != std::string::npos && person.size() > 1)
      stems.insert(person.substr(0, last_letter + 1));
  }
  return stems.size() < 3;
}

/// Of the folders and the file's name, without the names of its class and its split.
std::vector<std::string> telling_fields(const Recording& recording, const std::string& class_name) {
  const std::vector<std::string> of_class = fields_of(class_name);
  std::vector<std::string> fields = fields_of(fs::path(recording.file).replace_extension());
  // A class that is a number could also be a take's, so only the folder and the name's start are tried for
  // it.
  for (int times = 0; times < 2 && !of_class.empty(); ++times) {
    const auto found = std::ranges::search(fields, of_class);
    fields.erase(found.begin(), found.end());
  }
  std::erase_if(fields, [](const std::string& field) { return part_in_name(field).has_value(); });
  return fields;
}

People guess_people(const RecordingSet& set) {
  constexpr std::size_t max_fields = 8;
  const auto by_prefix = [&](const std::string& prefixes) {
    const std::regex pattern("(?:^|[^a-z])(?:" + prefixes + ")[-_ ]?(?:id)?[-_ ]?0*([0-9]+)");
    return each_person(set, [&](const Recording& own) { return match_in(lower_case(own.file), pattern); });
  };
  if (People people = by_prefix(fmt::format("{}", fmt::join(person_words, "|")));
      could_be_people(people, set, 2))
    return people;

  std::vector<std::vector<std::string>> fields;
  for (const Recording& recording : set.recordings)
    fields.push_back(telling_fields(recording, set.classes[recording.label]));
  for (std::size_t place = 0; place < max_fields; ++place) {
    People people;
    for (const std::vector<std::string>& own : fields) people.push_back(place < own.size() ? own[place] : "");
    if (!only_count(people) && could_be_people(people, set, 3)) return people;
  }
  People people = by_prefix("sub|s|p|u");
  return could_be_people(people, set, 3) ? people : People();
}

}  // namespace

bool is_word_for_person(const std::string& word) {
  return std::ranges::any_of(person_words,
                             [&](const std::string& own) { return word == own || word == own + "id"; });
}

void find_sources(RecordingSet& set) {
  // As in "a_part2", Edge Impulse's "a.s2", and the "1-30226-B" of ESC-50.
  static const std::regex mark(
      R"([-_. ](part|seg|segment|chunk|slice)[-_]?[0-9]+$|\.s[0-9]+$|([0-9]{4})[-_][a-z]$)");
  for (Recording& recording : set.recordings)
    recording.source =
        std::regex_replace(lower_case(fs::path(recording.file).replace_extension()), mark, "$2");
}

void find_people(RecordingSet& set, const std::string& group, const ReadingLog& log) {
  if (group == "none") return;
  const People people = group.empty() ? guess_people(set) : people_by_option(set, group);
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (people[i].empty() && !group.empty())
      fail<InputError>("--group ", group, ": that is no column, and finds nobody in the name ",
                       set.recordings[i].file);
    set.recordings[i].person = people[i];
  }
  if (!people.empty()) note_people(set, "the files' names", log);
}

void note_people(const RecordingSet& set, const std::string& how, const ReadingLog& log) {
  constexpr std::size_t max_named = 6;
  std::set<std::string> people;
  for (const Recording& recording : set.recordings) people.insert(recording.person);
  people.erase("");
  std::vector<std::string> named(people.begin(), people.end());
  if (named.size() > max_named) named.resize(max_named + 1), named.back() = "...";
  log.note(fmt::format("{} people, by {}: {}. --group overrides that.", people.size(), how,
                       fmt::join(named, ", ")));
}

}  // namespace snug
