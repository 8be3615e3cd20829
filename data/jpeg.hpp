#pragma once

#include <string_view>

#include <snug/data/picture.hpp>

namespace snug {

/// As it is stored, in grey or RGB, and halved up to three times as long as its shorter side keeps
/// `least_side` pixels. That leaves out most of the decoder's work. `check` sees the full size first, and may
/// throw.
Picture decode_jpeg(std::string_view bytes, int least_side,
                    void (*check)(const MapShape& shape, std::size_t bytes));

}  // namespace snug
