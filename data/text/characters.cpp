#include <algorithm>
#include <utility>

#include <utf8proc.h>

#include <snug/data/text/characters.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int canonical = UTF8PROC_STABLE | UTF8PROC_COMPOSE;

/// Han, kana, Thai, Lao, Myanmar and Khmer put no spaces between words, so each character is a token.
bool is_unspaced(Character c) {
  constexpr std::pair<Character, Character> ranges[] = {{0x0E00, 0x0EFF},  {0x1000, 0x109F}, {0x1780, 0x17FF},
                                                        {0x3005, 0x30FF},  {0x3400, 0x9FFF}, {0xF900, 0xFAFF},
                                                        {0x20000, 0x3FFFF}};
  return std::ranges::any_of(ranges,
                             [c](const auto& range) { return c >= range.first && c <= range.second; });
}

}  // namespace

CharacterKind kind_of_any(Character c) {
  using enum CharacterKind;
  const utf8proc_category_t category = utf8proc_category(c);
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO)
    return is_unspaced(c) ? single : letter;
  if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) return mark;
  if (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO) return digit;
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF ? space : single;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 128; });
}

std::vector<Character> decomposed(std::string_view text, bool compatibility) {
  if (is_ascii(text)) return {text.begin(), text.end()};
  const auto form =
      static_cast<utf8proc_option_t>(canonical | (compatibility ? UTF8PROC_COMPAT | UTF8PROC_IGNORE : 0));
  std::vector<Character> characters(text.size());
  const auto decompose = [&] {
    const auto count = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                          std::ssize(text), characters.data(), std::ssize(characters), form);
    if (count < 0) fail<InputError>("the text is not UTF-8");
    const bool fitted = count <= std::ssize(characters);
    characters.resize(count);
    return fitted;
  };
  if (!decompose()) decompose();
  return characters;
}

void compose(std::vector<Character>& characters) {
  if (std::ranges::all_of(characters, [](Character c) { return c < 128; })) return;
  characters.resize(utf8proc_normalize_utf32(characters.data(), std::ssize(characters),
                                             static_cast<utf8proc_option_t>(canonical)));
}

Character plain_punctuation(Character c) {
  if (c == U'’' || c == U'‘') return '\'';
  if (c == U'“' || c == U'”') return '"';
  return c == U'‐' ? '-' : c;
}

void encode_utf8(std::span<const Character> characters, std::string& text) {
  text.clear();
  for (const Character c : characters) {
    if (c < 128) {
      text += static_cast<char>(c);
    } else {
      utf8proc_uint8_t bytes[4];
      text.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(c, bytes));
    }
  }
}

}  // namespace snug
