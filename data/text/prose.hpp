// Cuts one line of prose into lower-case words, numbers and marks.
#pragma once

#include <snug/data/text/tokens.hpp>

namespace snug {

/// By any rule but `spaces`. Returns the line's length in characters.
std::size_t tokenise_prose(std::string_view line, TokenRule rule, const TokenSink& sink);

}  // namespace snug
