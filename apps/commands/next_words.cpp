#include <algorithm>
#include <cstdio>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/commands/next_words.hpp>
#include <snug/data/io/text_file.hpp>
#include <snug/data/text/tokens.hpp>
#include <snug/nn/runtime/word_predictor.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {
namespace {

class Reader {
 public:
  Reader(const Model& model, int count)
      : model_(model), vocabulary_(model.labels), predictor_(model), order_(model.labels.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::erase(order_, vocabulary_[unknown_token]);  // it is no word to suggest
    count_ = std::min<Index>(count, std::ssize(order_));
  }

  void read(std::string_view token) {
    const Stopwatch clock;
    predictor_.read(vocabulary_[token]);
    probabilities_ = predictor_.probabilities();
    std::ranges::partial_sort(order_, order_.begin() + count_, {},
                              [&](int word) { return std::pair(-probabilities_[word], word); });
    milliseconds_ = 1000 * clock.seconds();
    if (token != unknown_token && model_.labels[vocabulary_[token]] != token) unknown_.emplace_back(token);
  }

  /// Calls `body(token)` for the tokens of `text`, which `source` names in an error.
  void tokenise(const std::string& text, const char* source, const TokenSink& body) const {
    try {
      if (text == end_token) return body(end_token);
      tokenise_words(decode_text(text, ""), model_.tokens, body);
    } catch (const InputError&) {
      fail<InputError>(source, " is not UTF-8 text; convert it, such as with iconv");
    }
  }

  /// The prediction so far, and the unknown words since the last one.
  Summary report(const std::string& input, bool every_probability) {
    Summary summary{{{"input", input},
                     {"label", model_.labels[order_[0]]},
                     {"probability", probabilities_[order_[0]]},
                     {"latency_ms", milliseconds_},
                     {"unknown", unknown_}}};
    std::string line = input + " ->";
    for (const int word : std::span(order_).first(count_)) {
      summary.json["likeliest"].push_back(
          {{"label", model_.labels[word]}, {"probability", probabilities_[word]}});
      line += fmt::format("  {} {:.1f}%", model_.labels[word], 100 * probabilities_[word]);
    }
    if (every_probability)
      summary.json["probabilities"] = std::vector(probabilities_.begin(), probabilities_.end());
    const std::string note =
        unknown_.empty() ? "" : fmt::format("; not in the vocabulary: {}", fmt::join(unknown_, " "));
    summary.lines.push_back(
        fmt::format("{}  ({}{})", line, format_amount(milliseconds_, Unit::milliseconds), note));
    unknown_.clear();
    return summary;
  }

 private:
  const Model& model_;
  Vocabulary vocabulary_;
  WordPredictor predictor_;
  std::vector<int> order_;  // the likeliest first
  Index count_ = 0;
  std::span<const float> probabilities_;
  double milliseconds_ = 0;
  std::vector<std::string> unknown_;
};

/// Each run of characters as soon as a space or a line end follows it, and an end token for a blank line.
/// People who type end every word with a line end, so a single one means nothing.
void for_each_input_word(const std::function<void(const std::string&)>& body) {
  constexpr std::size_t longest = 1 << 20;
  std::string word;
  for (int c = 0, previous = 0, line_ends = 2; c != EOF; previous = c) {
    c = std::getchar();
    if (c != EOF && c != ' ' && (c < '\t' || c > '\r')) {
      if (word.size() == longest) fail<InputError>("standard input has a word of over a megabyte");
      word += static_cast<char>(c);
      line_ends = 0;
      continue;
    }
    if (!word.empty()) body(std::exchange(word, {}));
    if ((c == '\r' || (c == '\n' && previous != '\r')) && ++line_ends == 2) body(std::string(end_token));
  }
}

}  // namespace

void predict_words(const Model& model, const std::optional<std::string>& text, int count, bool as_json) {
  const Stopwatch clock;
  Reader reader(model, count);
  Summary all{{{"predictions", Json::array()}}};
  const auto give = [&](const Summary& prediction) {
    if (as_json) return all.json["predictions"].push_back(prediction.json);
    print(prediction, false);
  };
  if (text) {
    int tokens = 0;
    reader.tokenise(*text, "--text", [&](std::string_view token) {
      reader.read(token);
      ++tokens;
    });
    if (tokens == 0) fail<InputError>("--text has no words");
    give(reader.report(*text, true));
  } else {
    for_each_input_word([&](const std::string& word) {
      reader.tokenise(word, "standard input", [&](std::string_view token) {
        reader.read(token);
        give(reader.report(std::string(token), false));
      });
    });
  }
  all.json.update({{"seconds", clock.seconds()}, {"isa", isa().name}});
  print(all, as_json);
}

}  // namespace snug
