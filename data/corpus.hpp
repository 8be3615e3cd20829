// Text for a language model: three runs of token numbers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <snug/data/token_rule.hpp>

namespace snug {

constexpr int most_words = 500'000;  // in a vocabulary

struct Corpus {
  TokenRule rule = TokenRule::prose;
  std::vector<std::string> vocabulary;  // the commonest first
  std::vector<int> train, validation, test;
  std::vector<std::filesystem::path> passed_over;  // files in the folder that are not named as text
};

struct CorpusSettings {
  std::string encoding;                 // empty for UTF-8
  std::optional<TokenRule> rule;        // guessed if absent
  int words = 0;                        // the vocabulary's cap; 0 is 10,000 for prose, and none otherwise
  std::vector<std::string> vocabulary;  // a model's, in place of the training text's
};

/// `path` is a folder with train, valid and test files, or any text file or folder of them, which is then
/// split. Throws an InputError that names the cause.
Corpus load_corpus(const std::filesystem::path& path, const CorpusSettings& settings = {});

/// Whether `path` is a text file by its name, or a folder that holds some.
bool holds_text(const std::filesystem::path& path);

std::uint32_t checksum(const Corpus& corpus);

/// Some runs of text side by side, both [step][stream]: each target is the token after its word.
struct TextBatch {
  int streams = 0;
  std::vector<int> words, targets;
  int steps() const { return static_cast<int>(words.size()) / streams; }
};

/// One stream from each of `starts`. Past the end of `text` the targets are -1.
TextBatch make_batch(std::span<const int> text, std::span<const int> starts, int steps);

}  // namespace snug
