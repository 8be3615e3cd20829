#include <map>
#include <set>

#include <snug/data/copies/near_copies.hpp>
#include <snug/data/copies/neighbours.hpp>
#include <snug/data/copies/sketch.hpp>
#include <snug/data/photos.hpp>

#include "scenes.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

bool warns(const Photos& photos, const std::string& words) {
  return std::ranges::any_of(
      photos.warnings, [&](const std::string& warning) { return warning.find(words) != std::string::npos; });
}

/// How often each scene occurs in the test split, by the number that its files' names start with.
std::map<int, int> tested_scenes(const Photos& photos) {
  std::map<int, int> counts;
  for (const std::string& file : photos.test.files) ++counts[std::stoi(file)];
  return counts;
}

}  // namespace

TEST_CASE("edited copies are found by their pixels, and different scenes are not joined") {
  const int scenes = emulated() ? 6 : 150;
  for (const Edit& edit :
       {Edit{.mirrored = true}, Edit{.degrees = 90}, Edit{.degrees = 180, .mirrored = true},
        Edit{.degrees = 13, .gain = 1.2F, .mirrored = true}, Edit{.degrees = 130}, Edit{.gain = 0.6F},
        Edit{.degrees = 25, .zoom = 0.75F}, Edit{.degrees = 1, .zoom = 1.03F, .shift = 0.015F, .grain = 1}}) {
    std::vector<Thumbnail> thumbnails;
    thumbnails.reserve(std::size_t{2} * scenes);
    for (int i = 0; i < 2 * scenes; ++i)
      thumbnails.emplace_back(
          scene(i % scenes, i < scenes ? Edit{} : edit, 64, edit.degrees == 13 ? 48 : 64));
    std::vector<const Thumbnail*> all;
    all.reserve(thumbnails.size());
    for (const Thumbnail& thumbnail : thumbnails) all.push_back(&thumbnail);
    const std::vector<CopyLink> links = find_copies(all);
    CHECK_MESSAGE(std::ssize(links) >= scenes * 9 / 10, "turned by ", edit.degrees, ", gain ", edit.gain);
    CHECK(std::ranges::all_of(
        links, [&](const CopyLink& link) { return std::abs(link.first - link.second) == scenes; }));
  }
}

TEST_CASE("a burst of a plain scene is found under heavy noise") {
  const auto frame = [](int seed, int number) {
    Picture picture = scene(seed, {.zoom = 4, .shift = 0.02F * static_cast<float>(number)});
    Random noise(100 * seed + number);
    for (std::uint8_t& pixel : picture.pixels)
      pixel = static_cast<std::uint8_t>(pixel + noise.between(-15, 15));
    return Thumbnail(picture);
  };
  for (int seed = 1; seed <= 5; ++seed) {
    const Thumbnail first = frame(seed, 0), second = frame(seed, 1), other = frame(seed + 10, 0);
    const std::vector<CopyLink> links = find_copies(std::array{&first, &second, &other});
    CHECK((links.size() == 1 && links[0].first + links[0].second == 1));
  }
}

TEST_CASE("nearest neighbours are found among more points than one leaf holds") {
  Random random(1);
  std::vector<std::vector<float>> points(cases(3000), std::vector<float>(20));
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t k = 0; k < 20; ++k)
      points[i][k] = i % 2 == 0 ? random.normal() : points[i - 1][k] + 0.05F * random.normal();
  }
  int found = 0;
  for (int i = 0; const std::vector<Neighbour>& own : nearest_neighbours(points, 3))
    found += own.at(0).index == (i++ ^ 1);
  CHECK(found > 0.99 * static_cast<double>(points.size()));
}

TEST_CASE("a sketch knows a picture that is resized, mirrored or turned, and no other") {
  const Fingerprints seen({Sketch(Thumbnail(scene(1))).fingerprint()});
  for (const Picture& copy :
       {scene(1, {.grain = 1}), scene(1, {}, 90, 70), scene(1, {.degrees = 90, .mirrored = true})})
    CHECK(Sketch(Thumbnail(copy)).is_in(seen));
  for (int other = 2; other < 30; ++other) CHECK(!Sketch(Thumbnail(scene(other))).is_in(seen));
}

TEST_CASE("a class that is one burst does not weaken the guard for the others") {
  const TemporaryFolder folder;
  write_scenes(folder / "a", 100, 14);
  write_scenes(folder / "a", 100, 14, {.degrees = 12, .gain = 0.8F, .mirrored = true}, "x");
  for (int frame = 1; frame <= 20; ++frame)
    write_picture(folder / "b/7_" + std::to_string(frame) + ".pgm", scene(7, {.grain = frame}));
  const Photos photos = load_photos(folder.path(), {8});
  for (const auto& [seed, count] : tested_scenes(photos)) CHECK(count == (seed == 7 ? 3 : 2));
  CHECK(tested_scenes(photos).size() == 3);
  CHECK(std::set(photos.test.groups.begin(), photos.test.groups.end()).size() == 3);
  CHECK((warns(photos, "of 'b' are near copies") && !warns(photos, "of 'a'")));
}

TEST_CASE("files with one stem before .rf. stay together, whatever they show") {
  const TemporaryFolder folder;
  for (int i = 0; i < 84; ++i)
    write_picture(
        folder / (i < 42 ? "a/" : "b/") + std::to_string(i / 3) + "_jpg.rf." + std::to_string(i) + ".pgm",
        scene(i));
  const std::map<int, int> tested = tested_scenes(load_photos(folder.path(), {8}));
  CHECK(tested.size() == 4);
  for (const auto& [stem, count] : tested) CHECK(count == 3);
}

TEST_CASE("in the user's splits, copies of training pictures are not scored") {
  const TemporaryFolder folder;
  for (const auto& [name, first] : {std::pair<std::string, int>{"a", 0}, {"b", 100}}) {
    write_scenes(folder / "train/" + name, first, 10);
    write_scenes(folder / "test/" + name, first, 3, {.degrees = 10, .mirrored = true});
  }
  const Photos pooled = load_photos(folder.path(), {8});
  CHECK((warns(pooled, "split afresh") && pooled.train.size() + pooled.test.size() == 26));
  for (const auto& [seed, count] : tested_scenes(pooled)) CHECK(count == (seed % 100 < 3 ? 2 : 1));

  write_scenes(folder / "test/a", 50, 4);
  const Photos photos = load_photos(folder.path(), {8});
  CHECK((photos.leaks == 6 && photos.test.size() == 4 && tested_scenes(photos).begin()->first == 50));
  CHECK(warns(photos, "6 test pictures have a near copy"));
}

TEST_CASE("equal pictures with different labels are named") {
  const TemporaryFolder folder;
  write_scenes(folder / "cat", 0, 8);
  write_scenes(folder / "dog", 20, 8);
  write_picture(folder / "dog/again.pgm", scene(3), "with other metadata");
  const Photos photos = load_photos(folder.path(), {8});
  CHECK((warns(photos, "cat/3.pgm is 'cat'") && warns(photos, "dog/again.pgm is 'dog'")));
}

TEST_CASE("a frame is cropped, squashed or padded") {
  const Picture wide{{2, 4, 1}, {10, 30, 50, 70, 10, 30, 50, 70}};
  const auto fitted = [&](int side, Frame frame) {
    return fit_picture(wide, {{side, side, 1}, {frame}}).pixels;
  };
  using Bytes = std::vector<std::uint8_t>;
  CHECK(fitted(2, Frame::crop) == Bytes{30, 50, 30, 50});
  CHECK(fitted(2, Frame::squash) == Bytes{20, 60, 20, 60});
  CHECK(fitted(4, Frame::pad) == Bytes{0, 0, 0, 0, 10, 30, 50, 70, 10, 30, 50, 70, 0, 0, 0, 0});
}

}  // namespace snug::test
