// Fingerprints of the text that a model has seen, and finding that text again.
//
// Seen text is cut into passages of 64 words or more, each with a fingerprint. To find them, a window slides
// over other text word by word, as in rsync, so it does not matter where they have moved to. Line ends play
// no part. To test a guess at a word one must know all the others of its passage, and private words are all
// alike here, so no guess at those can be tested.
#pragma once

#include <snug/data/text/text_split.hpp>

namespace snug {

/// Of the training and validation tokens. A few more record how they were made.
Fingerprints fingerprint_seen_text(const TokenisedText& text, const Sides& sides);

/// Whether private words were hidden in the text that `seen` comes from.
bool hid_private_words(const Fingerprints& seen);

/// Whether `seen` comes from the very tokens of `text`.
bool is_same_text(const TokenisedText& text, const Fingerprints& seen);

/// `train_part` for each token that is in a seen passage, or may be the rest of one that was edited, and
/// `test_part` for all others.
Sides find_seen_text(const TokenisedText& text, const Fingerprints& seen);

}  // namespace snug
