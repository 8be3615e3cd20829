// What must not enter a vocabulary, since a model's file and its exports spell every word of that out.
#pragma once

#include <snug/data/text/characters.hpp>

namespace snug {

/// Whether a string without spaces could be a secret or an address:
/// - it has three digits or more, as a card's security code has;
/// - it mixes letters and digits, unless it is one letter and a number below 100, such as "A4" or "B12";
/// - it has the shape of an e-mail address, a handle, a host name, a URL, a path, or an IPv6 or MAC address.
bool is_private(std::span<const Character> string);

/// Replaces with `hidden` each of `tokens` that is private, alone or with its neighbours: the groups of
/// "06 12 34 56", or the parts of "anna @ example . org". The tokens are indices of `spellings`.
void hide_private_words(std::span<int> tokens, const std::vector<std::string>& spellings, int hidden);

}  // namespace snug
