#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <snug/data/corpus.hpp>
#include <snug/data/folders.hpp>
#include <snug/data/images.hpp>
#include <snug/data/text_file.hpp>
#include <snug/data/tokens.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr int fewest_tokens = 1000, fewest_held_out = 20, fewest_words = 10, prose_words = 10'000;
constexpr std::size_t most_tokens = 500'000'000;

constexpr Part train = train_part, validation = validation_part, test = test_part;
using Files = std::array<std::vector<fs::path>, 3>;  // by part

/// In lower case, and without ".gz".
fs::path plain_name(const fs::path& file) {
  const std::string name = lower_case(file.filename());
  return name.ends_with(".gz") ? name.substr(0, name.size() - 3) : name;
}

bool is_text_name(const fs::path& file) {
  const std::string extension = plain_name(file).extension();
  return extension == ".txt" || extension == ".text" || extension == ".md" || extension == ".tokens" ||
         extension == ".raw";
}

/// As in ptb.valid.txt, wiki.train.tokens or test.txt.
std::optional<Part> part_named_by(const fs::path& file) {
  const std::string stem = plain_name(file).stem();
  return part_named(stem.substr(stem.find_last_of('.') + 1));
}

Files find_files(const fs::path& path, std::vector<fs::path>& passed_over) {
  std::error_code error;
  if (!is_directory(path, error)) return {{{path}}};
  const std::vector<fs::path> all = visible_files(path);
  Files named, unnamed;
  for (const fs::path& file : all) {
    // Mikolov's folder also has the same text letter by letter.
    if (!is_text_name(file) || file.filename().string().starts_with("ptb.char.")) continue;
    unnamed[train].push_back(file);
    if (const std::optional<Part> part = part_named_by(file)) named[*part].push_back(file);
  }
  if (unnamed[train].empty())
    fail<InputError>(path.string(), ": holds no text file (.txt, .md, .tokens or .raw)");
  // A lone train.txt among other texts may well be about trains.
  const bool split = !named[train].empty() && !(named[validation].empty() && named[test].empty());
  const Files& used = split ? named : unnamed;
  for (const fs::path& file : all) {
    if (std::ranges::none_of(used, [&](const auto& part) { return std::ranges::binary_search(part, file); }))
      passed_over.push_back(file);
  }
  return used;
}

/// Gives each part that has no files a twentieth of the training text, from up to ten places along it.
void hold_out(std::array<std::vector<int>, 3>& parts, const Files& files) {
  const std::vector<int> all = std::exchange(parts[train], {});
  const auto size = static_cast<std::int64_t>(all.size()),
             pieces = 20 * std::clamp<std::int64_t>(size / 20'000, 1, 10);
  const auto start = [&](std::int64_t piece) {
    return all.begin() + static_cast<Index>(size * piece / pieces);
  };
  for (int piece = 0; piece < pieces; ++piece) {
    const Part wanted = piece % 20 == 18 ? validation : piece % 20 == 19 ? test : train;
    std::vector<int>& part = parts[files[wanted].empty() ? wanted : train];
    part.insert(part.end(), start(piece), start(piece + 1));
  }
}

/// From the training text alone. In prose, words that come once stand in for those that never do.
std::vector<std::string> commonest(const Vocabulary& seen, const std::vector<int>& text, TokenRule rule,
                                   int cap) {
  const std::vector<std::string>& tokens = seen.tokens();
  std::vector<int> counts(tokens.size()), order(tokens.size() - 2);
  for (const int token : text) ++counts[token];
  std::iota(order.begin(), order.end(), 2);
  std::erase_if(order, [&](int token) { return counts[token] < (rule == TokenRule::prose ? 2 : 1); });
  std::ranges::stable_sort(order, std::greater(), [&](int token) { return counts[token]; });
  if (cap == 0 && rule == TokenRule::prose) cap = prose_words;
  if (cap > 0) order.resize(std::min<std::size_t>(order.size(), std::max(cap - 2, 0)));
  std::vector<std::string> kept{tokens[0], tokens[1]};
  for (const int token : order) kept.push_back(tokens[token]);
  return kept;
}

}  // namespace

Corpus load_corpus(const fs::path& path, const CorpusSettings& settings) {
  Corpus corpus;
  const Files files = find_files(path, corpus.passed_over);
  const auto refuse = [&](const auto&... cause) { fail<InputError>(path.string(), ": ", cause...); };

  std::optional<TokenRule> rule = settings.rule;
  Vocabulary seen({std::string(unknown_token), std::string(end_token)});
  std::array<std::vector<int>, 3> parts;
  for (const Part part : {train, validation, test}) {
    std::string text;
    for (const fs::path& file : files[part]) {
      text += read_text(file, settings.encoding);
      if (!text.empty() && !text.ends_with('\n') && !text.ends_with('\r')) text += '\n';
    }
    if (!rule) rule = guess_token_rule(text);
    tokenise(text, corpus.rule = *rule, [&](std::string_view token) {
      if (parts[part].size() == most_tokens) refuse("over the limit of ", most_tokens, " tokens");
      parts[part].push_back(seen.add(token));
    });
  }
  if (seen.tokens().size() == 2) refuse("the text is empty");
  if (parts[train].size() < fewest_tokens)
    refuse("the text is too short: it has ", parts[train].size(), " tokens, and training needs ",
           fewest_tokens);
  hold_out(parts, files);
  for (const Part part : {validation, test}) {
    if (parts[part].size() < fewest_held_out)
      fail<InputError>(files[part][0].string(), ": too short: it has ", parts[part].size(),
                       " tokens, and needs ", fewest_held_out);
  }

  corpus.vocabulary = settings.vocabulary.empty() ? commonest(seen, parts[train], corpus.rule, settings.words)
                                                  : settings.vocabulary;
  if (const auto words = corpus.vocabulary.size(); words > most_words) {
    refuse(words, " different tokens are over the limit of ", most_words, "; cap them with --vocabulary");
  } else if (words < fewest_words) {
    refuse("only ", words - 2, " different words recur in the text, which is too few to learn from");
  }
  const Vocabulary kept(corpus.vocabulary);
  std::vector<int> numbers;
  for (const std::string& token : seen.tokens()) numbers.push_back(kept[token]);
  for (std::vector<int>& part : parts) {
    for (int& token : part) token = numbers[token];
  }
  corpus.train = std::move(parts[train]);
  corpus.validation = std::move(parts[validation]);
  corpus.test = std::move(parts[test]);
  return corpus;
}

bool holds_text(const fs::path& path) {
  std::error_code error;
  return is_directory(path, error) ? std::ranges::any_of(visible_files(path), is_text_name)
                                   : is_text_name(path);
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
