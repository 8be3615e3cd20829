#include <algorithm>
#include <fstream>
#include <set>

#include <snug/data/photos.hpp>
#include <snug/nn/io/files.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

/// A PGM of smooth noise. Pictures of one `scene` differ only by a little grain.
void write_photo(const std::string& path, int scene, int frame = 0, int width = 24) {
  Random random(scene), grain(1000 + frame);
  std::vector<int> cells(16);
  for (int& cell : cells) cell = random.between(20, 230);
  std::string bytes = "P5 " + std::to_string(width) + " 16 255\n";
  for (int i = 0; i < 16 * width; ++i)
    bytes += static_cast<char>(cells[i / width / 4 * 4 + i % width * 4 / width] + grain.below(9));
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  write_file(path, bytes);
}

void write_class(const std::string& folder, int first_scene, int count) {
  for (int i = 0; i < count; ++i) write_photo(folder + "/" + std::to_string(i) + ".pgm", first_scene + i);
}

long held_out(const ImageSet& set) { return std::count(set.held_out.begin(), set.held_out.end(), true); }

}  // namespace

TEST_CASE("a photo folder is read as people leave it, and what cannot be read is named") {
  const TemporaryFolder folder;
  write_class(folder / "all/Cafe\u0301 noir", 0, 20);
  write_class(folder / "all/train/deeper", 100, 40);
  std::filesystem::rename(folder / "all/train/deeper", folder / "all/zebra");
  write_class(folder / "all/train", 200, 10);  // a class, since it holds pictures
  write_photo(folder / "all/zebra/trip/WIDE.PGM", 300, 0, 40);
  for (const char* stray : {"all/LICENSE.txt", "all/zebra/Thumbs.db", "all/zebra/._0.pgm",
                            "all/zebra/IMG_1.HEIC", "all/zebra/cut.jpg"})
    write_file(folder / stray, "\xFF\xD8 no picture");
  write_photo(folder / "all/__MACOSX/zebra/0.pgm", 1);

  const Photos photos = load_photos(folder.path(), {4, 8});
  CHECK(photos.train.classes == std::vector<std::string>{"Café noir", "train", "zebra"});
  CHECK(photos.train.size() + photos.test.size() == 71);
  CHECK((photos.train.shape == MapShape{8, 8, 1} &&
         photos.test.at_size({4, 4, 1}).size() == photos.test.size()));
  REQUIRE(photos.unreadable.size() == 2);
  CHECK_HAS(photos.unreadable[0], "IMG_1.HEIC: ");
  CHECK((std::ranges::count(photos.test.labels, 0) == 3 && std::ranges::count(photos.test.labels, 2) == 6));

  std::filesystem::rename(folder / "all/zebra/3.pgm", folder / "all/zebra/renamed.pgm");
  CHECK(load_photos(folder.path(), {8}).test.pixels == photos.test.pixels);
}

TEST_CASE("the frames of a burst stay on one side of every split") {
  const TemporaryFolder folder;
  for (int scene = 0; scene < 30; ++scene) {
    for (int frame = 0; frame < 4; ++frame)
      write_photo(folder / (scene % 2 == 0 ? "a/" : "b/") + std::to_string(100 * frame + scene) + ".pgm",
                  scene, frame / 2 * frame);
  }
  const Photos photos = load_photos(folder.path(), {4});
  CHECK((photos.near_copies == 90 && photos.leaks == 0 && photos.test.size() == 16 &&
         held_out(photos.train) % 4 == 0));
  for (int i = 0; i < photos.test.size(); ++i) {
    for (int j = 0; j < photos.train.size(); ++j)
      CHECK(!std::equal(photos.test.image(i), photos.test.image(i + 1), photos.train.image(j),
                        [](int a, int b) { return std::abs(a - b) < 10; }));
  }
}

TEST_CASE("the user's own splits are kept, and a leak between them is left out") {
  const TemporaryFolder folder;
  write_class(folder / "Train/a", 0, 10);
  write_class(folder / "Train/b", 20, 10);
  write_class(folder / "val/a", 9, 3);
  write_class(folder / "val/b", 40, 2);
  const Photos photos = load_photos(folder.path(), {4});
  CHECK((photos.train.size() == 20 && held_out(photos.train) == 2 && photos.test.size() == 4 &&
         photos.leaks == 1));
}

TEST_CASE("loose pictures, one class or an empty class get advice on the layout") {
  const TemporaryFolder folder;
  const auto error = [&] { return error_of([&] { load_photos(folder.path(), {4}); }); };
  write_class(folder.path(), 0, 3);
  CHECK_HAS(error(), "loose pictures; give each class a folder");
  write_class(folder / "cat", 0, 5);
  write_class(folder / "dog", 10, 2);
  CHECK_HAS(error(), "'dog' has 2 readable pictures");
}

TEST_CASE("rare classes are repeated to match the commonest") {
  ImageSet set{.labels = std::vector<int>(110), .classes = {"common", "rare"}};
  std::fill_n(set.labels.begin(), 10, 1);
  const Subset balanced = Subset::whole(set).balanced();
  CHECK((balanced.size() == 200 && std::ranges::count(balanced.indices, 3) == 10));
}

}  // namespace snug::test
