// Made-up photos, and edited copies of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <snug/data/picture.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/tensor/random.hpp>

namespace snug::test {

struct Edit {
  float degrees = 0, zoom = 1, shift = 0, gain = 1;  // the shift is a share of the height
  bool mirrored = false;
  int grain = 0;  // the seed of a little noise, or 0 for none
};

/// A grey picture of smooth blotches that depend on `seed`. What an edit brings in from outside is black.
inline Picture scene(int seed, const Edit& edit = {}, int width = 40, int height = 40) {
  constexpr int cells = 10;
  Random random(seed), grain(edit.grain);
  std::array<float, std::size_t{cells + 1} * (cells + 1)> levels;
  for (float& level : levels) level = 30 + 170 * random.uniform();
  const float cosine = std::cos(edit.degrees / 57.3F) / edit.zoom,
              sine = std::sin(edit.degrees / 57.3F) / edit.zoom;
  const auto w = static_cast<float>(width), h = static_cast<float>(height);
  Picture picture{{height, width, 1}};
  for (int i = 0; i < width * height; ++i) {
    const int row = i / width, column = i % width;
    const float x =
        (static_cast<float>(column) + 0.5F - w / 2) * (edit.mirrored ? -1.0F : 1.0F) + edit.shift * h;
    const float y = static_cast<float>(row) + 0.5F - h / 2;
    const float u = ((cosine * x - sine * y) / w + 0.5F) * cells,
                v = ((sine * x + cosine * y) / h + 0.5F) * cells;
    float value = 0;
    if (u >= 0 && v >= 0 && u < cells && v < cells) {
      const float* corner = &levels[static_cast<int>(v) * (cells + 1) + static_cast<int>(u)];
      const float across = u - std::floor(u);
      value = std::lerp(std::lerp(corner[0], corner[1], across),
                        std::lerp(corner[cells + 1], corner[cells + 2], across), v - std::floor(v));
    }
    value = value * edit.gain + (edit.grain == 0 ? 0 : 6 * grain.uniform());
    picture.pixels.push_back(static_cast<std::uint8_t>(std::min(value, 255.0F)));
  }
  return picture;
}

/// As a PGM file. `comment` goes into its header.
inline void write_picture(const std::filesystem::path& path, const Picture& picture,
                          const std::string& comment = "") {
  create_directories(path.parent_path());
  write_file(path, "P5 #" + comment + "\n" + std::to_string(picture.shape.width) + " " +
                       std::to_string(picture.shape.height) + " 255\n" +
                       std::string(picture.pixels.begin(), picture.pixels.end()));
}

/// The scenes from `first` on, each in a file that is named after it.
inline void write_scenes(const std::string& folder, int first, int count, const Edit& edit = {},
                         const std::string& suffix = "") {
  for (int seed = first; seed < first + count; ++seed)
    write_picture(std::filesystem::path(folder) / (std::to_string(seed) + suffix + ".pgm"),
                  scene(seed, edit));
}

}  // namespace snug::test
