// Picture files.
#pragma once

#include <string>
#include <string_view>

#include <snug/data/picture.hpp>

namespace snug {

/// Decodes JPEG, PNG, BMP or PGM. The result is upright, has eight bits a value, and lies on white where it
/// was transparent. Throws an InputError with the cause.
Picture decode_picture(std::string_view bytes);

std::string encode_jpeg(const Picture& picture);

}  // namespace snug
