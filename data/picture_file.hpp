// Picture files.
#pragma once

#include <string>
#include <string_view>

#include <snug/data/picture.hpp>

namespace snug {

/// Decodes JPEG, PNG, BMP or PGM. The result is upright, has eight bits a value, and lies on white where it
/// was transparent. Throws an InputError with the cause.
/// If it is to be fitted to at most `side`, a large JPEG comes out smaller, and much sooner.
Picture decode_picture(std::string_view bytes, int side = 0);

/// As a model with this input takes it.
Picture decode_for(std::string_view bytes, const MapShape& shape);

std::string encode_jpeg(const Picture& picture);

}  // namespace snug
