// The method is "seed and extend", as in BLAST: a hash table finds a few words that came before, and an
// alignment grows from there in both directions. Its score is in bits: a word that matches adds its
// surprisal, -log2(frequency), and one that is changed, added or left out costs three average words.
#include <algorithm>
#include <cmath>
#include <optional>

#include <snug/data/text/rolling_hash.hpp>
#include <snug/data/text/text_copies.hpp>
#include <snug/data/text/tokenised_text.hpp>

namespace snug {
namespace {

/// About 30 words of English. Stock phrases are shorter, and a text of few different words needs more.
constexpr int bits_of_a_copy = 300;
constexpr int words_for_an_edit = 3;
constexpr int longest_edit = 8;      // in words; after a longer one, another copy starts
constexpr int words_after_edit = 3;  // that must match for the alignment to go on
constexpr int patience = 50;         // matches without a better score, before the alignment ends

/// Short seeds fit between edits, and long ones are rare even in monotonous text. The hash picks which
/// passages are seeds, so a copy has the same ones as its source.
struct SeedKind {
  int length;
  unsigned eighths;  // the share of passages
};
constexpr SeedKind seed_kinds[] = {{4, 2}, {12, 1}, {32, 1}};

/// The first position of each seed: a hash table with linear probing.
class SeedTable {
 public:
  /// There is a seed for every two words, so it gets two thirds full.
  explicit SeedTable(std::size_t words) : slots_(words / 4 * 3 + 1024), room_(slots_.size() / 8 * 7) {}

  /// The position that `key` has, if any. Otherwise it gets `position`, unless that is `no_source`.
  int find_or_add(std::uint32_t key, int position) {
    auto i = static_cast<std::size_t>(std::uint64_t{key} * slots_.size() >> 32);
    for (; slots_[i].position != no_source; i = i + 1 == slots_.size() ? 0 : i + 1) {
      if (slots_[i].key == key) return slots_[i].position;
    }
    if (position != no_source && room_ > 0) {
      slots_[i] = {key, position};
      --room_;
    }
    return no_source;
  }

 private:
  struct Slot {
    std::uint32_t key = 0;
    int position = no_source;
  };
  std::vector<Slot> slots_;
  std::size_t room_;
};

class CopyFinder {
 public:
  /// Sources lie before `sources_end`, and copies from `copies_begin` on.
  CopyFinder(std::span<const int> words, int sources_end, int copies_begin)
      : words_(words),
        sources_end_(sources_end),
        copies_begin_(copies_begin),
        sources_(words.size(), no_source) {
    if (!words.empty()) weigh_words();
  }

  std::vector<int> find() {
    SeedTable table(sources_end_);
    std::vector<RollingHash> hashes;
    for (const SeedKind& kind : seed_kinds) hashes.emplace_back(kind.length);
    for (int last = 0; last < std::ssize(words_); ++last) {
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        const auto [length, eighths] = seed_kinds[i];
        hashes[i].roll(words_[last] + 1, last >= length ? words_[last - length] + 1 : 0);
        const std::uint64_t hash = hashes[i].value();
        if (hash >> 61 >= eighths || sources_[last] != no_source) continue;
        const int earlier =
            table.find_or_add(static_cast<std::uint32_t>(hash >> 29), last < sources_end_ ? last : no_source);
        if (earlier != no_source && matches({last, earlier})) align({last, earlier});
      }
    }
    return std::move(sources_);
  }

 private:
  struct Pair {
    int copy, source;  // positions
    Pair moved(int in_copy, int in_source) const { return {copy + in_copy, source + in_source}; }
  };

  void weigh_words() {
    bits_.resize(std::ranges::max(words_) + 1);
    for (const int word : words_) ++bits_[word];
    const auto size = static_cast<double>(words_.size());
    double entropy = 0;
    for (int& bits : bits_) {
      const double frequency = bits / size;
      bits = bits > 0 ? std::max(1, static_cast<int>(std::lround(-std::log2(frequency)))) : 0;
      entropy += frequency * bits;
    }
    edit_bits_ = words_for_an_edit * static_cast<int>(std::lround(entropy));
  }

  bool matches(Pair pair) const {
    return pair.copy >= copies_begin_ && pair.copy < std::ssize(words_) && pair.source >= 0 &&
           pair.source < std::min(pair.copy, sources_end_) && words_[pair.copy] == words_[pair.source];
  }

  /// Where the texts agree again after the shortest edit that starts at `pair`.
  std::optional<Pair> after_edit(Pair pair, int step) const {
    const auto agree_from = [&](Pair start) {
      int count = 0;
      while (count < words_after_edit && matches(start.moved(count * step, count * step))) ++count;
      return count == words_after_edit;
    };
    for (int longer = 1; longer <= longest_edit; ++longer) {
      for (int shorter = longer; shorter >= 0; --shorter) {
        for (const Pair next :
             {pair.moved(longer * step, shorter * step), pair.moved(shorter * step, longer * step)}) {
          if (agree_from(next)) return next;
        }
      }
    }
    return {};
  }

  /// Aligns from `pair` on in the direction of `step`, 1 or -1. Adds the pairs up to the best score to
  /// `aligned_`, and returns that score.
  std::int64_t extend(Pair pair, int step) {
    std::int64_t score = 0, best = 0;
    std::size_t kept = aligned_.size();
    while (aligned_.size() < kept + patience) {
      if (!matches(pair)) {
        const std::optional<Pair> next = after_edit(pair, step);
        if (!next) break;
        score -=
            edit_bits_ * std::max(std::abs(next->copy - pair.copy), std::abs(next->source - pair.source));
        pair = *next;
      }
      score += bits_[words_[pair.copy]];
      aligned_.push_back(pair);
      pair = pair.moved(step, step);
      if (score <= best) continue;
      best = score;
      kept = aligned_.size();
    }
    aligned_.resize(kept);
    return best;
  }

  void align(Pair seed) {
    aligned_.clear();
    std::int64_t score = extend(seed, -1);
    std::ranges::reverse(aligned_);
    score += extend(seed.moved(1, 1), 1);
    if (score < bits_of_a_copy) return;
    for (const Pair pair : aligned_) sources_[pair.copy] = pair.source;
    copies_begin_ = aligned_.back().copy + 1;
    for (int i = aligned_.front().copy; i < copies_begin_; ++i) {
      if (sources_[i] == no_source) sources_[i] = sources_[i - 1];
    }
  }

  std::span<const int> words_;
  int sources_end_, copies_begin_;  // the latter moves past each copy that is found
  std::vector<int> sources_;
  std::vector<int> bits_;  // by word
  int edit_bits_ = 0;
  std::vector<Pair> aligned_;
};

}  // namespace

std::vector<int> find_sources(std::span<const int> words) {
  return CopyFinder(words, static_cast<int>(words.size()), 0).find();
}

std::vector<bool> find_copies(std::span<const int> tokens, std::span<const int> others) {
  std::vector<int> words = words_of(others);
  const int first = static_cast<int>(words.size());
  std::ranges::copy(words_of(tokens), std::back_inserter(words));
  const std::vector<int> sources = CopyFinder(words, first, first).find();
  std::vector<bool> copied;
  for (const int source : std::span(sources).subspan(first)) copied.push_back(source != no_source);
  return flags_by_token(tokens, copied);
}

}  // namespace snug
