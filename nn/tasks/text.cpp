#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/text_data.hpp>
#include <snug/nn/tasks/language.hpp>

namespace snug {
namespace {

/// Every token but the first is predicted.
Index scored_tokens(const Corpus& corpus) { return std::ssize(corpus.test) - 1; }

double unknown_share(const Corpus& corpus) {
  return corpus.unknown.test / static_cast<double>(scored_tokens(corpus));
}

/// By name or, where a folder has many of one kind, by their count.
void warn_of_passed_over(const std::vector<std::filesystem::path>& files, const std::string& data) {
  constexpr std::size_t most_names = 10;
  std::map<std::filesystem::path, std::vector<std::string>> kinds;  // by a pattern such as "photos/*.jpg"
  for (const std::filesystem::path& file : files) {
    const std::filesystem::path name = file.lexically_relative(data);
    kinds[name.parent_path() / ("*" + name.extension().string())].push_back(name);
  }
  std::vector<std::string> shown;
  shown.reserve(kinds.size());
  for (const auto& [pattern, names] : kinds) {
    shown.push_back(names.size() <= most_names
                        ? fmt::format("{}", fmt::join(names, ", "))
                        : fmt::format("{} ({} files)", pattern.string(), with_commas(std::ssize(names))));
  }
  warn(fmt::format("Passed over what is not text, is snug's own output or belongs to no split: {}.",
                   fmt::join(shown, ", ")));
}

void describe(const Corpus& corpus, const std::string& path) {
  const std::string sizes =
      corpus.train.empty()
          ? with_commas(scored_tokens(corpus))
          : fmt::format("{} training, {} validation and {}", with_commas(std::ssize(corpus.train)),
                        with_commas(std::ssize(corpus.validation)), with_commas(std::ssize(corpus.test)));
  say(fmt::format("{} test tokens ({}); {} words, and {:.1f}% of the test tokens are none of them.", sizes,
                  corpus.rule == TokenRule::spaces ? "cut at spaces" : "cut as prose",
                  with_commas(std::ssize(corpus.vocabulary)), 100 * unknown_share(corpus)));
  for (const std::string& note : corpus.notes) say(note);
  for (const std::string& warning : corpus.warnings) warn(warning);
  if (!corpus.passed_over.empty()) warn_of_passed_over(corpus.passed_over, path);
}

/// With any unknown word taken as predicted if <unk> was.
float closed_vocabulary_perplexity(const Model& model, const std::vector<int>& text) {
  Progress progress("testing", "words");
  ParameterStore parameters(model.weights);
  const auto show = [&](int done) { progress.update(done / static_cast<double>(text.size()), done); };
  return perplexity(model.graph, parameters, text, {}, show);
}

}  // namespace

Corpus read_corpus(const std::string& path, const CorpusSettings& settings, bool by_position) {
  Corpus corpus = by_position ? load_corpus_by_position(path, settings) : load_corpus(path, settings);
  if (by_position)
    warn(
        "This run began with an earlier release, and keeps its vocabulary and splits. Those may hold private "
        "words and copies; a new run leaves them out.");
  describe(corpus, path);
  return corpus;
}

void add_perplexity(Summary& summary, const Model& model, const Corpus& corpus) {
  const Task task = model.graph.task();
  const float closed = closed_vocabulary_perplexity(model, corpus.test);
  summary.add_score(Summary::test, task, closed * unknown_word_penalty(corpus.test, corpus.unknown.test));
  summary.json.update({{"tokens", corpus.train.empty() ? scored_tokens(corpus) : std::ssize(corpus.test)},
                       {"examples", scored_tokens(corpus)},
                       {"unknown_share", unknown_share(corpus)},
                       {"closed_vocabulary_perplexity", closed}});
  if (corpus.unknown.test > 0) {
    summary.row("unknown", fmt::format("{:.1f}% of the tokens; {} if <unk> counted as the right word",
                                       100 * unknown_share(corpus), format_score(task, closed)));
  }
  if (const std::vector<int>& whole = corpus.whole_test; !whole.empty()) {
    const float score =
        closed_vocabulary_perplexity(model, whole) * unknown_word_penalty(whole, corpus.unknown.whole_test);
    summary.json["whole_test_perplexity"] = score;
    summary.row("with copies", format_score(task, score) + " on the whole test split");
  }
}

void add_unseen_perplexity(Summary& summary, const Model& model, const std::string& path,
                           const std::string& encoding) {
  const Corpus corpus = load_unseen_text(path, {encoding, model.tokens, 0, model.labels}, model.seen);
  describe(corpus, path);
  add_perplexity(summary, model, corpus);
}

}  // namespace snug
