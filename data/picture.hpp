// Picture files.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <snug/tensor/window.hpp>

namespace snug {

struct Picture {
  MapShape shape;                    // one channel (grey) or three (RGB)
  std::vector<std::uint8_t> pixels;  // [height][width][channel]
};

/// Decodes JPEG, PNG, BMP or PGM. The result is upright, has eight bits a value, and lies on white where it
/// was transparent. Throws an InputError with the cause.
Picture decode_picture(std::string_view bytes);

std::string encode_jpeg(const Picture& picture);

/// Cuts the largest centred part with the proportions of `shape`, and gives each output pixel the mean of the
/// area that it covers. Colour becomes grey as 0.299 R + 0.587 G + 0.114 B.
Picture fit_picture(const Picture& picture, const MapShape& shape);

}  // namespace snug
