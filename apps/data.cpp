#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/data.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/apps/text_data.hpp>
#include <snug/apps/units.hpp>
#include <snug/data/folders.hpp>
#include <snug/data/photo_layout.hpp>
#include <snug/data/photos.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

void require_text(const DataOptions& options) {
  if (holds_images(options.path) || options.looks_like_photos())
    fail<InputError>(options.path, ": holds pictures, and a recurrent network needs text");
}

void require_pictures(const DataOptions& options) {
  if (options.looks_like_text())
    fail<InputError>(options.path, ": holds text, and this network needs pictures");
  if (!options.text.encoding.empty() || options.text.rule || options.text.words > 0)
    fail<InputError>("--encoding, --tokens and --vocabulary are for text");
}

Photos read_photos(const std::string& path, const std::vector<int>& sides, int channels = 0) {
  Progress progress("reading", "pictures");
  Photos photos =
      load_photos(path, sides, channels, [&](int done, int all) { progress.update(1.0 * done / all, done); });
  for (const std::string& cause : photos.unreadable) say("Left out " + cause);
  const auto validation = std::count(photos.train.held_out.begin(), photos.train.held_out.end(), true);
  say(fmt::format(
      "{} classes: {} training, {} validation and {} test pictures; {} unreadable, {} near copies of others.",
      photos.train.classes.size(), with_commas(photos.train.size() - validation), with_commas(validation),
      with_commas(photos.test.size()), photos.unreadable.size(), photos.near_copies));
  if (photos.leaks > 0)
    say(fmt::format(
        "{} test pictures have a near copy outside the test folder, so the test score will be too good.",
        photos.leaks));
  return photos;
}

/// A data set of one size is scaled down for a model that takes less.
void add_size(ImageSet& set, const MapShape& shape) {
  const bool smaller = shape.height < set.shape.height && shape == at_resolution(set.shape, shape.height);
  if (smaller && std::ranges::count(set.smaller, shape, &ImageSet::shape) == 0)
    set.smaller.push_back(resized(set, shape));
}

}  // namespace

std::vector<Option> DataOptions::options(bool required, bool cutting) {
  std::vector<Option> all{
      text_option("--data", "PATH", path, "A folder of class folders, CIFAR or IDX files, or text"),
      text_option("--encoding", "NAME", text.encoding, "Of the text, such as windows-1252 (default: UTF-8)")};
  all[0].required = required;
  if (!cutting) return all;
  const auto rule = [](const std::string& name) {
    if (name != "prose" && name != "spaces") fail<InputError>("expected prose or spaces, got '", name, "'");
    return name == "prose" ? TokenRule::prose : TokenRule::spaces;
  };
  return join(
      {all,
       {whole_option("--resolution", resolution, 4, 1024,
                     "The height to scale pictures to (default: searched, or 32 for photos)"),
        option("--tokens", "prose|spaces", text.rule, rule, "How to cut the text (default: guessed from it)"),
        whole_option("--vocabulary", text.words, 10, most_words,
                     "The most words to keep (default: 10000 for prose)")}});
}

bool DataOptions::looks_like_text() const {
  return !holds_images(path) && !looks_like_photos() && holds_text(path);
}

/// Photos may have a note or a label file beside each, and texts a few illustrations.
bool DataOptions::looks_like_photos() const {
  if (std::error_code absent; holds_images(path) || !std::filesystem::is_directory(path, absent))
    return false;
  const std::vector<std::filesystem::path> files = visible_files(path);
  const auto pictures = std::ranges::count_if(files, is_picture_name);
  return pictures > 0 && 3 * pictures >= 2 * std::ranges::count_if(files, holds_text);
}

Task DataOptions::usual_task(bool is_text) const {
  return !is_text         ? Task{at_resolution(Task{}.input, resolution > 0 ? resolution : 32)}
         : text.words > 0 ? Task::words(text.words)
                          : Task::words();
}

Data::Data(DataOptions options, bool is_text, std::vector<int> heights) : options_(std::move(options)) {
  if (is_text) {
    require_text(options_);
    corpus_ = read_corpus(options_.path, options_.text);
    task_ = Task::words(static_cast<int>(corpus_.vocabulary.size()));
    return;
  }
  require_pictures(options_);
  if (options_.resolution > 0) heights = {options_.resolution};
  if (options_.looks_like_photos()) {
    Photos photos = read_photos(options_.path, heights.empty() ? std::vector{32} : heights);
    pictures_ = std::move(photos.train);
    test_pictures_ = std::move(photos.test);
    std::erase_if(heights, [&](int height) { return height > pictures_.shape.height; });
  } else {
    pictures_ = load_images(options_.path, Split::train);
  }
  if (std::ranges::min(pictures_.labels) == std::ranges::max(pictures_.labels))
    fail<InputError>(options_.path,
                     ": every training picture has the same label; at least two classes are needed");
  task_ = {pictures_.shape, static_cast<int>(pictures_.classes.size())};
  split_ = hold_out_validation(pictures_);
  add_resolutions(heights.empty() ? std::vector{pictures_.shape.height} : heights);
}

void Data::add_resolutions(std::vector<int> heights) {
  heights_ = std::move(heights);
  if (heights_.back() > pictures_.shape.height)
    fail<InputError>(options_.path, ": its pictures are ", pictures_.shape, ", lower than the ",
                     heights_.back(), " that are wanted");
  for (const int height : heights_) add_size(pictures_, at_resolution(pictures_.shape, height));
  task_.input = at_resolution(pictures_.shape, heights_.size() == 1 ? heights_[0] : pictures_.shape.height);
}

Dataset Data::examples(const MapShape& shape) const {
  return task_.text ? examples()
                    : TrainingData{split_.train.at_size(shape), split_.validation.at_size(shape)};
}

Dataset Data::examples() const { return task_.text ? Dataset(std::cref(corpus_)) : split_; }
int Data::size() const { return task_.text ? static_cast<int>(corpus_.train.size()) : split_.train.size(); }
std::uint32_t Data::checksum() const {
  return task_.text ? snug::checksum(corpus_) : snug::checksum(pictures_);
}

double Data::load_test() {
  if (task_.text)
    return static_cast<double>(corpus_.test.size()) / static_cast<double>(corpus_.validation.size());
  if (test_pictures_.size() == 0) test_pictures_ = load_images(options_.path, Split::test);
  if (test_pictures_.shape != pictures_.shape || std::ssize(test_pictures_.classes) > task_.classes) {
    fail<InputError>(options_.path, ": the test split has ", test_pictures_.classes.size(), " classes of ",
                     test_pictures_.shape, ", the training split ", task_.classes, " of ", pictures_.shape);
  }
  for (const ImageSet& other : pictures_.smaller) add_size(test_pictures_, other.shape);
  return 1.0 * test_pictures_.size() / split_.validation.size();
}

void Data::add_test_score(Summary& summary, const Model& model, int batch) const {
  if (task_.text) return add_perplexity(summary, model, corpus_);
  add_accuracy(summary, model, test_pictures_, options_.path, batch);
}

void add_test_score(Summary& summary, const Model& model, DataOptions options) {
  if (const Task task = model.graph.task(); !task.text) {
    require_pictures(options);
    ImageSet test = options.looks_like_photos()
                        ? read_photos(options.path, {task.input.height}, task.input.channels).test
                        : load_images(options.path, Split::test);
    add_size(test, task.input);
    return add_accuracy(summary, model, test, options.path, 0);
  }
  require_text(options);
  add_unseen_perplexity(summary, model, options.path, options.text.encoding);
}

}  // namespace snug
