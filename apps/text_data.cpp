#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/terminal.hpp>
#include <snug/apps/text_data.hpp>
#include <snug/apps/units.hpp>
#include <snug/nn/language.hpp>

namespace snug {

Corpus read_corpus(const std::string& path, const CorpusSettings& settings) {
  Corpus corpus = load_corpus(path, settings);
  const auto unknown = std::ranges::find(corpus.vocabulary, unknown_token) - corpus.vocabulary.begin();
  say(
      fmt::format("{} training, {} validation and {} test tokens ({}); {} words, and {:.1f}% of the test "
                  "tokens are none of them.",
                  with_commas(std::ssize(corpus.train)), with_commas(std::ssize(corpus.validation)),
                  with_commas(std::ssize(corpus.test)),
                  corpus.rule == TokenRule::prose ? "cut as prose" : "cut at spaces",
                  with_commas(std::ssize(corpus.vocabulary)),
                  100.0 * static_cast<double>(std::ranges::count(corpus.test, unknown)) /
                      static_cast<double>(corpus.test.size())));
  if (const auto& files = corpus.passed_over; !files.empty())
    say(fmt::format("Passed over {} other file{}, such as {}.", files.size(), files.size() == 1 ? "" : "s",
                    files[0].string()));
  return corpus;
}

void add_perplexity(Summary& summary, const Model& model, const Corpus& corpus) {
  const std::vector<int>& test = corpus.test;
  Progress progress("testing", "words");
  ParameterStore parameters(model.weights);
  const auto show = [&](int done) { progress.update(done / static_cast<double>(test.size()), done); };
  summary.add_score(Summary::test, model.graph.task(), perplexity(model.graph, parameters, test, {}, show));
  summary.json["tokens"] = test.size();
}

void add_unseen_perplexity(Summary& summary, const Model& model, const std::string& path,
                           const std::string& encoding) {
  add_perplexity(summary, model, read_corpus(path, {encoding, model.tokens, 0, model.labels}));
}

}  // namespace snug
