#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <snug/data/disjoint_sets.hpp>
#include <snug/data/signal/recording_splits.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr double held_out_share = 0.15;

/// How a model remembers a recording of which it has seen all but the end.
Fingerprint all_but_end(Fingerprint whole) { return whole ^ 0x7A11'7A11'7A11; }

/// What a split keeps together, from the truest score to the most flattering.
enum class Together { person, source, copies };

/// The indices of each group's recordings, in an order that depends only on their contents.
std::vector<std::vector<int>> groups_of(const std::vector<Recording>& recordings, Together together) {
  DisjointSets sets(recordings.size());
  std::map<std::string, int> people, sources;
  std::map<Fingerprint, int> copies;
  for (int i = 0; const Recording& own : recordings) {
    sets.join(i, copies.emplace(own.fingerprint, i).first->second);
    if (together != Together::copies) sets.join(i, sources.emplace(own.source, i).first->second);
    if (together == Together::person && !own.person.empty())
      sets.join(i, people.emplace(own.person, i).first->second);
    ++i;
  }
  std::map<int, std::vector<int>> by_first;
  for (int i = 0; i < std::ssize(recordings); ++i) by_first[sets.first_of(i)].push_back(i);
  std::vector<std::vector<int>> groups;
  for (auto& [first, members] : by_first) groups.push_back(std::move(members));
  std::ranges::stable_sort(groups, {},
                           [&](const std::vector<int>& own) { return recordings[own[0]].fingerprint; });
  return groups;
}

/// Takes the end off `recording`, and returns it. Nothing unless both pieces get a `window`.
std::optional<Recording> cut_end(const RecordingSet& set, Recording& recording, std::int64_t window) {
  const std::int64_t length = set.length_of(recording);
  const std::int64_t kept =
      length - std::max(window, static_cast<std::int64_t>(held_out_share * static_cast<double>(length)));
  if (kept < window) return std::nullopt;
  Recording end = recording;
  end.start += kept;
  const auto cut = [](auto& first, auto& second, std::int64_t values) {
    second.erase(second.begin(), second.begin() + values);
    first.resize(values);
  };
  set.sensors.empty() ? cut(recording.sound, end.sound, kept)
                      : cut(recording.readings, end.readings, kept * std::ssize(set.sensors));
  return end;
}

class Splitter {
 public:
  Splitter(RecordingSet& set, std::int64_t window, const Fingerprints& earlier, const ReadingLog& log)
      : set_(set), recordings_(set.recordings), window_(window), earlier_(earlier), log_(log) {}

  Fingerprints run() {
    if (!has(test_part)) {  // a lone validation split is the user's test, which no choice may touch
      for (Recording& recording : recordings_) {
        if (recording.part == validation_part) recording.part = test_part;
      }
    }
    drop_copies();
    // Validation should be as hard as the test is.
    const bool by_person =
        !warn_of_shared_people() &&
        std::ranges::any_of(recordings_, [](const Recording& own) { return !own.person.empty(); });
    for (const Part part : {test_part, validation_part}) {
      if (!has(part)) hold_out(part, by_person);
    }

    std::vector<Fingerprint> seen = earlier_.values();
    for (const Recording& own : recordings_) {
      if (own.part != test_part)
        seen.push_back(cut_for_test_.contains(own.fingerprint) ? all_but_end(own.fingerprint)
                                                               : own.fingerprint);
    }
    return Fingerprints(std::move(seen));
  }

 private:
  bool has(Part part) const { return std::ranges::count(recordings_, part, &Recording::part) > 0; }
  bool was_seen(const Recording& own) const {
    return earlier_.contains(own.fingerprint) || earlier_.contains(all_but_end(own.fingerprint));
  }

  /// Held-out recordings that are in an earlier split too, or that the earlier model has seen.
  void drop_copies() {
    std::map<Fingerprint, Part> first_part;
    for (const Recording& own : recordings_) {
      Part& first = first_part.emplace(own.fingerprint, own.part).first->second;
      first = std::min(first, own.part);
    }
    const std::size_t copies = std::erase_if(recordings_, [&](const Recording& own) {
      return own.part > first_part[own.fingerprint] || (own.part == test_part && was_seen(own));
    });
    if (copies > 0)
      log_.warn(
          fmt::format("{} held-out recordings are copies of ones that the model learns from. They would make "
                      "the score too good, so it leaves them out.",
                      copies));
  }

  bool warn_of_shared_people() const {
    std::set<std::string> trained, shared;
    for (const Recording& own : recordings_) {
      if (own.part == train_part && !own.person.empty()) trained.insert(own.person);
    }
    for (const Recording& own : recordings_) {
      if (own.part == test_part && trained.contains(own.person)) shared.insert(own.person);
    }
    if (!shared.empty())
      log_.warn(
          fmt::format("{} people are in both your training and your test split, so the score holds for them "
                      "and not for new people.",
                      shared.size()));
    return !shared.empty();
  }

  void hold_out(Part part, bool by_person) {
    const auto warn = [&](const char* sentence) {
      if (part == test_part) log_.warn(sentence);
    };
    if (by_person && hold_out_groups(part, Together::person)) return;
    if (by_person)
      warn("There are too few people to hold any out, so the score holds for them and not for new people.");
    if (hold_out_groups(part, Together::source)) return;
    if (hold_out_groups(part, Together::copies))
      return warn(
          "There are too few separate recordings, so pieces of one lie on both sides, and the score may be "
          "too good. Record each class several times.");
    if (hold_out_ends(part))
      return warn(
          "There are too few separate recordings, so the test takes the end of each, and the score may be "
          "too good. Record each class several times.");
    fail<InputError>("there is too little ", earlier_.empty() ? "" : "that is new ", "to hold out a ",
                     part == test_part ? "test" : "validation",
                     " split; record each class at least 3 times, or choose a shorter --window");
  }

  /// Moves whole groups to `part` while that brings the classes nearer to their shares. Returns false, and
  /// moves none, unless most classes get some.
  bool hold_out_groups(Part part, Together together) {
    std::vector<double> all(set_.classes.size()), held(all.size());  // samples, by label
    for (const Recording& own : recordings_) {
      if (own.part == train_part) all[own.label] += static_cast<double>(set_.length_of(own));
    }
    std::vector<int> chosen;
    for (std::vector<int> group : groups_of(recordings_, together)) {
      std::erase_if(group, [&](int i) { return recordings_[i].part != train_part; });
      if (part == test_part && std::ranges::any_of(group, [&](int i) { return was_seen(recordings_[i]); }))
        continue;
      std::map<int, double> sizes;
      for (const int i : group)
        sizes[recordings_[i].label] += static_cast<double>(set_.length_of(recordings_[i]));
      if (!is_worth_holding_out(sizes, held, all)) continue;
      for (const auto& [label, size] : sizes) held[label] += size;
      chosen.insert(chosen.end(), group.begin(), group.end());
    }
    const auto count_present = [](const std::vector<double>& sizes) {
      return std::ssize(sizes) - std::ranges::count(sizes, 0.0);
    };
    if (2 * count_present(held) <= count_present(all)) return false;
    for (const int i : chosen) recordings_[i].part = part;
    return true;
  }

  static bool is_worth_holding_out(const std::map<int, double>& sizes, const std::vector<double>& held,
                                   const std::vector<double>& all) {
    constexpr double max_share = 0.65;  // of a class, so that one of two people can be held out
    double gain = 0;
    bool brings_new_class = false;
    for (const auto& [label, size] : sizes) {
      const double before = held[label] / all[label], after = (held[label] + size) / all[label];
      if (after > max_share) return false;
      gain += std::abs(before - held_out_share) - std::abs(after - held_out_share);
      brings_new_class |= before == 0;
    }
    return gain > 0 || brings_new_class;
  }

  bool hold_out_ends(Part part) {
    std::vector<Recording> ends;
    for (Recording& own : recordings_) {
      if (own.part != train_part || (part == test_part && earlier_.contains(own.fingerprint))) continue;
      if (std::optional<Recording> end = cut_end(set_, own, window_)) {
        end->part = part;
        ends.push_back(std::move(*end));
        if (part == test_part) cut_for_test_.insert(own.fingerprint);
      }
    }
    std::ranges::move(ends, std::back_inserter(recordings_));
    return !ends.empty();
  }

  RecordingSet& set_;
  std::vector<Recording>& recordings_;
  std::int64_t window_;
  const Fingerprints& earlier_;
  const ReadingLog& log_;
  std::set<Fingerprint> cut_for_test_;
};

}  // namespace

Fingerprints complete_splits(RecordingSet& set, std::int64_t window, const Fingerprints& earlier,
                             const ReadingLog& log) {
  return Splitter(set, window, earlier, log).run();
}

void test_on_unseen(RecordingSet& set, std::int64_t window, const Fingerprints& seen) {
  std::vector<Recording> ends;
  for (Recording& own : set.recordings) {
    const bool is_seen = seen.contains(own.fingerprint),
               is_partly_seen = seen.contains(all_but_end(own.fingerprint));
    own.part = is_seen || is_partly_seen ? train_part : test_part;
    if (is_seen || !is_partly_seen) continue;
    if (std::optional<Recording> end = cut_end(set, own, window))
      ends.emplace_back(std::move(*end)).part = test_part;
  }
  std::ranges::move(ends, std::back_inserter(set.recordings));
}

}  // namespace snug
