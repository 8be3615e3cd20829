// What the names of recordings' files say about who was recorded, and about which belong together.
#pragma once

#include <snug/data/signal/recordings.hpp>

namespace snug {

/// Sets each `Recording::source`. Files share one if their names differ only in the extension, or in a mark
/// such as "_part2".
void find_sources(RecordingSet& set);

/// Sets each `Recording::person` by `SignalOptions::group`. If that is empty, it looks for a word such as
/// "user07", and then for a field of the names whose values turn up in several classes, as "theo" does in
/// "7_theo_12.wav". Throws an InputError if a `group` does not suit every file.
void find_people(RecordingSet& set, const std::string& group, const ReadingLog& log);

/// Whether a word such as "subject" or "speaker" stands for a person.
bool is_word_for_person(const std::string& word);

/// Says how many people there are, and `how` they were told apart.
void note_people(const RecordingSet& set, const std::string& how, const ReadingLog& log);

}  // namespace snug
