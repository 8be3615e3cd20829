#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/data.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/apps/text_data.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

Data::Data(DataOptions options, bool is_text, const HeightChooser& choose) : options_(std::move(options)) {
  if (is_text) {
    options_.require_text();
    corpus_ = read_corpus(options_.path, options_.text, options_.text_by_position);
    task_ = Task::words(static_cast<int>(corpus_.vocabulary.size()));
    return;
  }
  pictures_ = read_pictures(options_, choose);
  const ImageSet& train = pictures_.train;
  const std::vector<int>& heights = pictures_.heights;
  if (std::ranges::min(train.labels) == std::ranges::max(train.labels))
    fail<InputError>(options_.path,
                     ": every training picture has the same label; at least two classes are needed");
  const MapShape shape = heights.size() == 1 ? at_resolution(train.shape, heights[0]) : train.shape;
  task_ = {{shape, train.framing}, static_cast<int>(train.classes.size())};
  split_ = hold_out_validation(train);
}

void Data::announce() const {
  if (!pictures_.class_line.empty()) say(pictures_.class_line);
}

Dataset Data::examples(const MapShape& shape) const {
  return task_.text ? examples()
                    : TrainingData{split_.train.at_size(shape), split_.validation.at_size(shape)};
}

Dataset Data::examples() const { return task_.text ? Dataset(std::cref(corpus_)) : split_; }
int Data::size() const { return task_.text ? static_cast<int>(corpus_.train.size()) : split_.train.size(); }
std::uint32_t Data::checksum() const {
  return task_.text ? snug::checksum(corpus_) : snug::checksum(pictures_.train);
}

Json Data::identity() const {
  const std::string contents =
      task_.text
          ? fmt::format("{} tokens", with_commas(std::ssize(corpus_.train) + std::ssize(corpus_.validation) +
                                                 std::ssize(corpus_.test)))
          : fmt::format("{} pictures in {} classes",
                        with_commas(pictures_.train.size() + pictures_.test.size()), task_.classes);
  return {{"data", checksum()},
          {"labels", snug::checksum(to_text(labels()))},
          {"test", task_.text ? checksum_of(corpus_.test) : snug::checksum(pictures_.test)},
          {"contents", contents}};
}

double Data::load_test() {
  if (task_.text)
    return static_cast<double>(corpus_.test.size()) / static_cast<double>(corpus_.validation.size());
  if (pictures_.test.size() == 0) pictures_.test = read_test_split(options_.path, pictures_.train);
  return 1.0 * pictures_.test.size() / split_.validation.size();
}

void Data::add_test_score(Summary& summary, const Model& model, int batch) const {
  if (task_.text) return add_perplexity(summary, model, corpus_);
  add_accuracy(summary, model, pictures_.test, options_.path, batch);
}

}  // namespace snug
