#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/data.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/units.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

Corpus read_corpus(const DataOptions& options) {
  if (holds_images(options.path))
    fail<InputError>(options.path, ": holds pictures, and a recurrent network needs text");
  Corpus corpus = load_corpus(options.path, options.text);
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

ImageSet read_pictures(const DataOptions& options, Split split) {
  if (options.looks_like_text())
    fail<InputError>(options.path, ": holds text, and this network needs pictures");
  if (!options.text.encoding.empty() || options.text.rule || options.text.words > 0)
    fail<InputError>("--encoding, --tokens and --vocabulary are for text");
  return load_images(options.path, split);
}

void add_accuracy(Summary& summary, const Model& model, const ImageSet& test, const std::string& path,
                  int batch) {
  Progress progress("testing", "pictures");
  try {
    summary.add_score(Summary::test, model.graph.task(),
                      evaluate(model, Subset::whole(test), batch,
                               [&](int done) { progress.update(1.0 * done / test.size(), done); }));
  } catch (const InputError& error) {
    fail<InputError>(path, ": ", error.what());
  }
  summary.json["pictures"] = test.size();
}

void add_perplexity(Summary& summary, const Model& model, const std::vector<int>& test) {
  Progress progress("testing", "words");
  ParameterStore parameters(model.weights);
  const auto show = [&](int done) { progress.update(done / static_cast<double>(test.size()), done); };
  summary.add_score(Summary::test, model.graph.task(), perplexity(model.graph, parameters, test, {}, show));
  summary.json["tokens"] = test.size();
}

}  // namespace

std::vector<Option> DataOptions::options(bool required, bool cutting) {
  std::vector<Option> all{
      text_option("--data", "PATH", path, "CIFAR or IDX files, or a text file or a folder of them"),
      text_option("--encoding", "NAME", text.encoding, "Of the text, such as windows-1252 (default: UTF-8)")};
  all[0].required = required;
  if (!cutting) return all;
  const auto rule = [](const std::string& name) {
    if (name != "prose" && name != "spaces") fail<InputError>("expected prose or spaces, got '", name, "'");
    return name == "prose" ? TokenRule::prose : TokenRule::spaces;
  };
  return join(
      {all,
       {option("--tokens", "prose|spaces", text.rule, rule, "How to cut the text (default: guessed from it)"),
        whole_option("--vocabulary", text.words, 10, most_words,
                     "The most words to keep (default: 10000 for prose)")}});
}

bool DataOptions::looks_like_text() const { return !holds_images(path) && holds_text(path); }

Task DataOptions::usual_task(bool is_text) const {
  return !is_text ? Task{} : text.words > 0 ? Task::words(text.words) : Task::words();
}

Data::Data(DataOptions options, bool is_text) : options_(std::move(options)) {
  if (is_text) {
    corpus_ = read_corpus(options_);
    task_ = Task::words(static_cast<int>(corpus_.vocabulary.size()));
    return;
  }
  pictures_ = read_pictures(options_, Split::train);
  if (std::ranges::min(pictures_.labels) == std::ranges::max(pictures_.labels))
    fail<InputError>(options_.path,
                     ": every training picture has the same label; at least two classes are needed");
  task_ = {pictures_.shape, static_cast<int>(pictures_.classes.size())};
  split_ = hold_out_validation(pictures_);
}

Dataset Data::examples() const { return task_.text ? Dataset(std::cref(corpus_)) : split_; }
int Data::size() const { return task_.text ? static_cast<int>(corpus_.train.size()) : split_.train.size(); }
std::uint32_t Data::checksum() const {
  return task_.text ? snug::checksum(corpus_) : snug::checksum(pictures_);
}

double Data::load_test() {
  if (task_.text)
    return static_cast<double>(corpus_.test.size()) / static_cast<double>(corpus_.validation.size());
  test_pictures_ = read_pictures(options_, Split::test);
  if (test_pictures_.shape != task_.input || std::ssize(test_pictures_.classes) > task_.classes) {
    fail<InputError>(options_.path, ": the test split has ", test_pictures_.classes.size(), " classes of ",
                     test_pictures_.shape, ", the training split ", task_.classes, " of ", task_.input);
  }
  return 1.0 * test_pictures_.size() / split_.validation.size();
}

void Data::add_test_score(Summary& summary, const Model& model, int batch) const {
  if (task_.text) return add_perplexity(summary, model, corpus_.test);
  add_accuracy(summary, model, test_pictures_, options_.path, batch);
}

void add_test_score(Summary& summary, const Model& model, DataOptions options) {
  if (!model.graph.task().text)
    return add_accuracy(summary, model, read_pictures(options, Split::test), options.path, 0);
  options.text.rule = model.tokens;
  options.text.vocabulary = model.labels;
  add_perplexity(summary, model, read_corpus(options).test);
}

}  // namespace snug
