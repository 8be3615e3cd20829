#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/photos.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/tasks/picture_data.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int usual_side = 32;
constexpr std::array searched_sides{16, 24, 32, 48, 64, 96, 128};
constexpr std::array pretrained_sides{48, 64, 80, 96, 112, 128, 160, 192};  // they learnt at 224

/// The height at which a picture with these proportions has about as many pixels as a square of `side`.
int height_for(int side, const MapShape& proportions) {
  const double exact = side * std::sqrt(1.0 * proportions.height / proportions.width);
  const int unit = exact < 20 ? 2 : 4;  // so that it can be halved
  return std::max(4, unit * static_cast<int>(std::lround(exact / unit)));
}

/// Such as "cat 120, dog 98".
std::string class_counts(const std::vector<std::string>& classes,
                         std::initializer_list<const ImageSet*> sets) {
  std::vector<int> counts(classes.size());
  for (const ImageSet* set : sets) {
    for (const int label : set->labels) ++counts.at(label);
  }
  std::vector<std::string> items;
  for (std::size_t label = 0; label < classes.size(); ++label)
    items.push_back(fmt::format("{} ({})", classes[label], with_commas(counts[label])));
  return fmt::format("{}", fmt::join(items, ", "));
}

PhotoLayout find_and_report(const DataSource& source, const Observer& observer) {
  PhotoLayout layout = find_photos(source.path, source.text.encoding);
  for (const std::filesystem::path& table : layout.tables)
    observer.note("Labels from " + table.string() + ".");
  for (const std::string& warning : layout.warnings)
    observer.warn(warning);  // now, since they may explain a refusal
  return layout;
}

/// Runs `load`, and passes on its progress and its warnings.
Photos load_and_report(const std::string& path, const Observer& observer,
                       const std::function<Photos(const FileProgress&)>& load) try {
  constexpr std::size_t max_named = 50;
  StageProgress progress(observer, "reading", "pictures");
  Photos photos = load([&](int done, int all) { progress.update(1.0 * done / all, done); });
  for (std::size_t i = 0; i < photos.unreadable.size(); ++i) {
    const std::string line = "Left out " + photos.unreadable[i];
    i < max_named ? observer.warn(line) : observer.note(line);
  }
  if (photos.unreadable.size() > max_named)
    observer.warn(fmt::format("In all, {} pictures could not be read.", photos.unreadable.size()));
  for (const std::string& warning : photos.warnings) observer.warn(warning);
  return photos;
} catch (const InputError& error) {
  fail<InputError>(path, ": ", error.what());
}

/// `wanted`, or with its proportions the largest size that would not enlarge the usual picture.
MapShape without_enlarging(const MapShape& wanted, const MapShape& usual, const Observer& observer) {
  const double scale = std::max(1.0 * usual.height / wanted.height, 1.0 * usual.width / wanted.width);
  if (scale >= 1) return wanted;
  const MapShape smaller =
      at_resolution(wanted, std::max(1, static_cast<int>(std::lround(wanted.height * scale))));
  observer.warn(
      fmt::format("The pictures are about {}x{}, and enlarging them would add nothing. So the model takes "
                  "{}x{}, not {}x{}.",
                  usual.width, usual.height, smaller.width, smaller.height, wanted.width, wanted.height));
  return smaller;
}

/// The heights for `sides` at which few pictures are enlarged, without those that are nearly the one before.
std::vector<int> heights_for(std::span<const int> sides, const PhotoSurvey& survey) {
  std::vector<int> heights;
  for (const int side : sides) {
    const int height = std::min(height_for(side, survey.proportions), survey.safe_height);
    if (heights.empty() || 8 * height > 9 * heights.back()) heights.push_back(height);
  }
  return heights;
}

PhotoSettings settings_for(const PhotoLayout& layout, const InputOptions& input, const HeightChooser& choose,
                           const Observer& observer) {
  PhotoSurvey survey = survey_photos(layout, input.square || input.frame == Frame::crop);
  if (input.camera && !input.square) survey.proportions = *input.camera;
  if (input.camera) survey.safe_height = std::min(survey.safe_height, input.camera->height);
  MapShape shape = survey.proportions;
  std::vector<int> heights =
      choose ? heights_for(searched_sides, survey) : heights_for(std::array{usual_side}, survey);
  std::vector<int> for_pretrained = heights_for(pretrained_sides, survey);
  if (input.height > 0) {
    shape = input.width > 0 ? MapShape{input.height, input.width} : at_resolution(shape, input.height);
    if (!input.fixed) shape = without_enlarging(shape, survey.usual, observer);
    heights = for_pretrained = {shape.height};
  }
  shape.channels = input.grey ? 1 : 3;
  const auto files = static_cast<int>(layout.files.size());
  const Task task{at_resolution(shape, heights.back()), static_cast<int>(layout.classes.size())};
  if (choose)
    heights = choose({.task = task,
                      .examples = files * 3 / 4,
                      .possible = heights,
                      .for_pretrained = for_pretrained,
                      .max_pixels = max_photo_bytes / files / shape.channels});
  shape.channels = input.grey ? 1 : 0;
  return {{shape, {input.frame_or_default(), survey.range}}, heights};
}

PictureData read_photos(const DataSource& source, const HeightChooser& choose, const Observer& observer) {
  const PhotoLayout layout = find_and_report(source, observer);
  PhotoSettings settings = settings_for(layout, source.input, choose, observer);
  settings.earlier = source.earlier;
  Photos photos = load_and_report(source.path, observer, [&](const FileProgress& progress) {
    return load_photos(layout, settings, progress);
  });
  const auto validation = std::count(photos.train.held_out.begin(), photos.train.held_out.end(), true);
  observer.note(fmt::format("{} classes: {}.", layout.classes.size(),
                            class_counts(layout.classes, {&photos.train, &photos.test})));
  observer.note(
      fmt::format("{} training, {} validation and {} test pictures; {} unreadable, {} near copies of others.",
                  with_commas(photos.train.size() - validation), with_commas(validation),
                  with_commas(photos.test.size()), photos.unreadable.size(), photos.near_copies));
  std::vector<bool> tested(layout.classes.size());
  for (const int label : photos.test.labels) tested[label] = true;
  for (std::size_t label = 0; label < tested.size(); ++label) {
    if (!tested[label])
      observer.warn("No test picture is of the class '" + layout.classes[label] +
                    "', so the score says nothing about it.");
  }
  std::erase_if(settings.heights, [&](int height) { return height > photos.train.shape.height; });
  return {std::move(photos.train), std::move(photos.test), settings.heights};
}

void bring_to(ImageSet& set, const InputShape& shape) {
  if (set.shape != shape) set = resized(set, shape);
  set.framing = shape.framing;
}

/// CIFAR or IDX files. They keep their own size beside any smaller ones.
PictureData read_data_set(const DataSource& source, const HeightChooser& choose) {
  const InputOptions& input = source.input;
  PictureData data{load_images(source.path, Split::train)};
  ImageSet& set = data.train;
  data.class_line = fmt::format("{} classes: {}.", set.classes.size(), class_counts(set.classes, {&set}));
  if (input.height > set.shape.height || input.width > set.shape.width)
    fail<InputError>(source.path, ": its pictures are ", set.shape, ", smaller than the ",
                     input.width > 0 ? std::to_string(input.width) + "x" : "", input.height,
                     " that are wanted");
  MapShape shape = input.width > 0 ? MapShape{input.height, input.width, set.shape.channels} : set.shape;
  if (input.grey) shape.channels = 1;
  bring_to(set, {shape, {input.frame_or_default()}});

  const int height = shape.height;
  const bool shrinks = choose && height >= 16 && (shape.channels == 1 || shape.channels == 3);
  data.heights = input.height > 0 ? std::vector{input.height}
                 : shrinks        ? std::vector{height / 2, height * 3 / 4, height}
                                  : std::vector{height};
  const Task task{shape, static_cast<int>(set.classes.size())};
  if (choose)
    data.heights = choose({.task = task,
                           .examples = set.size() * 9 / 10,
                           .possible = data.heights,
                           .for_pretrained = data.heights});
  for (const int smaller : data.heights) {
    if (smaller < height) set.smaller.push_back(resized(set, {at_resolution(shape, smaller), set.framing}));
  }
  return data;
}

}  // namespace

PictureData read_pictures(const DataSource& source, const HeightChooser& choose, const Observer& observer) {
  source.require_pictures();
  return source.looks_like_photos() ? read_photos(source, choose, observer) : read_data_set(source, choose);
}

ImageSet read_test_split(const std::string& path, const ImageSet& train, const Observer& observer) {
  ImageSet test = load_images(path, Split::test);
  if (test.classes.size() > train.classes.size() || test.shape.height < train.shape.height ||
      test.shape.width < train.shape.width || test.shape.channels < train.shape.channels) {
    fail<InputError>(path, ": the test split has ", test.classes.size(), " classes of ", test.shape,
                     ", the training split ", train.classes.size(), " of ", train.shape);
  }
  if (const int copies = remove_seen(test, train.seen))
    observer.warn(
        fmt::format("{} test pictures are in the training split too. They would make the score too good, so "
                    "it leaves them out.",
                    copies));
  if (test.size() == 0) fail<InputError>(path, ": every test picture is in the training split too");
  bring_to(test, {train.shape, train.framing});
  for (const ImageSet& other : train.smaller)
    test.smaller.push_back(resized(test, {other.shape, other.framing}));
  return test;
}

PictureData read_unseen_pictures(const DataSource& source, const Model& model, const Observer& observer) {
  source.require_pictures();
  const InputShape input = model.graph.task().input;
  PictureData data;
  if (source.looks_like_photos()) {
    const PhotoLayout layout = find_and_report(source, observer);
    Photos photos = load_and_report(source.path, observer, [&](const FileProgress& progress) {
      return load_unseen_photos(layout, input, model.seen, progress);
    });
    data = {std::move(photos.train), std::move(photos.test)};
    if (model.seen.empty())
      observer.warn(
          "This model has no record of the pictures that it learnt from. It is scored on the folder's test "
          "split, which is right only if it has seen none of that.");
  } else {
    data = {load_images(source.path, Split::train), load_images(source.path, Split::test)};
    remove_seen(data.test, model.seen);
    if (!model.seen.empty() && data.train.shape == data.test.shape)
      append_unseen(data.train, model.seen, data.test);
    if (data.test.shape.height < input.height ||
        (data.test.shape.channels != input.channels && data.test.shape.channels != 3))
      fail<InputError>(source.path, ": the model takes pictures of ", input, ", but these are ",
                       data.test.shape);
    bring_to(data.train, input);
    bring_to(data.test, input);
  }
  if (data.test.size() == 0)
    fail<InputError>(
        source.path,
        ": the model has learnt from all of these pictures or from copies of them, so none can test it");
  observer.note(fmt::format("Scoring {} pictures: {}.", with_commas(data.test.size()),
                            class_counts(data.test.classes, {&data.test})));
  return data;
}

}  // namespace snug
