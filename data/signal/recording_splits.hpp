// Which recordings are learnt from, which guide choices, and which are only ever scored.
#pragma once

#include <snug/data/signal/recordings.hpp>

namespace snug {

/// Gives `set` the splits that the user's own lack: about 15% for testing, and 15% of the rest for
/// validation. These hold out whole people, or else whole recordings, or at worst the ends of recordings, of
/// at least a `window` of samples. Nothing that an `earlier` model has seen is tested on. Returns what a
/// model keeps as `Model::seen`.
Fingerprints complete_splits(RecordingSet& set, std::int64_t window, const Fingerprints& earlier,
                             const ReadingLog& log);

/// Puts all that a model has not `seen` into the test split, and the rest into training.
void test_on_unseen(RecordingSet& set, std::int64_t window, const Fingerprints& seen);

}  // namespace snug
