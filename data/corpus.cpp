#include <algorithm>
#include <numeric>

#include <snug/data/corpus.hpp>
#include <snug/data/images.hpp>
#include <snug/data/text/seen_text.hpp>

namespace snug {
namespace {

constexpr int min_words = 10, prose_words = 10'000;

/// From the training text alone. In prose, words that come once stand in for those that never do.
std::vector<std::string> commonest(const TokenisedText& text, const std::vector<int>& training, int cap) {
  const bool is_prose = text.rule != TokenRule::spaces;
  constexpr int first_word = TokenisedText::hidden + 1;
  std::vector<int> counts(text.spellings.size()), order(text.spellings.size() - first_word);
  for (const int token : training) ++counts[token];
  std::iota(order.begin(), order.end(), first_word);
  std::erase_if(order, [&](int token) { return counts[token] < (is_prose ? 2 : 1); });
  std::ranges::stable_sort(order, std::greater(), [&](int token) { return counts[token]; });
  if (cap == 0 && is_prose) cap = prose_words;
  if (cap > 0) order.resize(std::min<std::size_t>(order.size(), std::max(cap - 2, 0)));
  std::vector<std::string> kept{std::string(unknown_token), std::string(end_token)};
  for (const int token : order) kept.push_back(text.spellings[token]);
  return kept;
}

void require_usable_vocabulary(const TokenisedText& text, std::size_t words) {
  if (words > max_words)
    text.refuse(words, " different tokens are over the limit of ", max_words, "; cap them with --vocabulary");
  if (words >= min_words) return;
  const bool hid_some = std::ranges::count(text.tokens, TokenisedText::hidden) > 0;
  text.refuse("only ", words - 2, " different words recur in the text, which is too few to learn from",
              hid_some ? "; numbers, codes and addresses count only with --tokens spaces" : "");
}

/// Turns indices of `text.spellings` into those of the corpus's vocabulary, and counts the unknown words.
void renumber(Corpus& corpus, const TokenisedText& text) {
  const Vocabulary vocabulary(corpus.vocabulary);
  std::vector<int> numbers;
  for (const std::string& spelling : text.spellings) numbers.push_back(vocabulary[spelling]);
  const auto renumber_and_count = [&, unknown = vocabulary[unknown_token]](std::vector<int>& tokens) {
    int count = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      count += i > 0 && tokens[i] != TokenisedText::unknown && numbers[tokens[i]] == unknown;
      tokens[i] = numbers[tokens[i]];
    }
    return count;
  };
  renumber_and_count(corpus.train);
  corpus.unknown = {renumber_and_count(corpus.validation), renumber_and_count(corpus.test),
                    renumber_and_count(corpus.whole_test)};
}

/// Such as "my_train.txt and 2 more".
std::string describe_files(const TextLayout& layout, Part part) {
  const auto& files = layout.files[part];
  if (files.empty()) return "a part of the training text";
  return files[0].lexically_relative(layout.path).string() +
         (files.size() > 1 ? " and " + std::to_string(files.size() - 1) + " more" : "");
}

std::vector<std::string> notes_on(const TokenisedText& text) {
  std::vector<std::string> notes;
  if (const TextLayout& layout = text.layout; layout.is_split()) {
    notes.push_back("Training: " + describe_files(layout, train_part) +
                    ". Validation: " + describe_files(layout, validation_part) +
                    ". Test: " + describe_files(layout, test_part) + ".");
  }
  if (const auto hidden = std::ranges::count(text.tokens, TokenisedText::hidden); hidden > 0) {
    notes.push_back("Numbers, codes and addresses stay out of the vocabulary: " + std::to_string(hidden) +
                    " of the tokens.");
  }
  return notes;
}

Corpus make_corpus(const TokenisedText& text, const TextSplit& split, const CorpusSettings& settings) {
  Corpus corpus{.rule = text.rule,
                .vocabulary = settings.vocabulary,
                .train = tokens_on(text.tokens, split.sides, train_part),
                .validation = tokens_on(text.tokens, split.sides, validation_part),
                .test = tokens_on(text.tokens, split.sides, test_part),
                .passed_over = text.layout.passed_over,
                .seen = fingerprint_seen_text(text, split.sides),
                .notes = notes_on(text),
                .warnings = split.warnings};
  corpus.notes.insert(corpus.notes.end(), split.notes.begin(), split.notes.end());
  const std::span own_test = std::span(text.tokens).subspan(text.part_ends[validation_part]);
  if (std::ranges::count(std::span(split.sides).last(own_test.size()), left_out) > 0)
    corpus.whole_test.assign(own_test.begin(), own_test.end());
  if (corpus.vocabulary.empty()) corpus.vocabulary = commonest(text, corpus.train, settings.words);
  require_usable_vocabulary(text, corpus.vocabulary.size());
  renumber(corpus, text);
  return corpus;
}

}  // namespace

Corpus load_corpus(const std::filesystem::path& path, const CorpusSettings& settings) {
  const TokenisedText text = read_tokens(find_texts(path, !settings.encoding.empty()), settings);
  return make_corpus(text, split_text(text), settings);
}

Corpus load_corpus_by_position(const std::filesystem::path& path, const CorpusSettings& settings) {
  TokenisedText text = read_tokens(find_texts_by_name(path), settings, false);
  // A model brings its rule. A run does not, so its text is read once to tell prose from spaces.
  if (settings.vocabulary.empty() && text.rule != TokenRule::spaces)
    text = read_tokens(text.layout, {settings.encoding, TokenRule::nfkc_prose}, false);
  return make_corpus(text, split_by_position(text), settings);
}

Corpus load_unseen_text(const std::filesystem::path& path, const CorpusSettings& settings,
                        const Fingerprints& seen) {
  if (seen.empty()) {
    Corpus corpus = load_corpus_by_position(path, settings);
    corpus.warnings.emplace_back(
        "This model has no record of the text that it learnt from, so the score is for the test split, and "
        "holds only if the text is new to it or has not changed since its training.");
    return corpus;
  }
  const TokenisedText text =
      read_tokens(find_texts(path, !settings.encoding.empty()), settings, hid_private_words(seen));
  if (is_same_text(text, seen)) {
    Corpus corpus = make_corpus(text, split_text(text), settings);
    if (corpus.seen.values() == seen.values()) return corpus;  // so the split is the same too
  }

  Sides sides = find_seen_text(text, seen);
  leave_out_test_copies(text.tokens, sides);
  Corpus corpus{.rule = text.rule,
                .vocabulary = settings.vocabulary,
                .test = tokens_on(text.tokens, sides, test_part),
                .passed_over = text.layout.passed_over};
  if (corpus.test.empty())
    text.refuse("the model has seen all of this text in training or validation, so none is left to score");
  if (const std::size_t known = text.tokens.size() - corpus.test.size(); known > 0) {
    corpus.notes.push_back("The model has seen " + std::to_string(known) +
                           " of the tokens in training or validation, and they stay out of the score.");
  }
  corpus.test.insert(corpus.test.begin(), TokenisedText::end);
  renumber(corpus, text);
  return corpus;
}

std::uint32_t checksum(const Corpus& corpus) {
  std::string words;
  for (const std::string& word : corpus.vocabulary) (words += word) += ' ';
  return checksum(words) ^ checksum_of(corpus.train) ^ checksum_of(corpus.validation);
}

TextBatch make_batch(std::span<const int> text, std::span<const int> starts, int steps) {
  TextBatch batch{static_cast<int>(starts.size())};
  for (int step = 0; step < steps; ++step) {
    for (const int start : starts) {
      const bool inside = start + step + 1 < std::ssize(text);
      batch.words.push_back(inside ? text[start + step] : 0);
      batch.targets.push_back(inside ? text[start + step + 1] : -1);
    }
  }
  return batch;
}

}  // namespace snug
