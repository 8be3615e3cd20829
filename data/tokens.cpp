#include <algorithm>
#include <cstdlib>
#include <utility>

#include <utf8proc.h>

#include <snug/data/tokens.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

using Character = utf8proc_int32_t;

constexpr std::string_view blanks = " \t\r\n\v\f";

template <class Body>
void for_each_between_spaces(std::string_view text, const Body& body) {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  for (const char* at = text.begin(); (at = std::find_if_not(at, text.end(), blank)) != text.end();) {
    const char* end = std::find_if(at, text.end(), blank);
    body(std::string_view(std::exchange(at, end), end));
  }
}

/// In NFKC and lower case, with typographic quotes and hyphens as their plain forms.
std::vector<Character> plain_characters(std::string_view text) {
  std::vector<Character> characters(text.size());
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 128; })) {
    std::ranges::transform(text, characters.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; });
    return characters;
  }
  constexpr auto form =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE);
  const auto decompose = [&] {
    const auto count = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                          std::ssize(text), characters.data(), std::ssize(characters), form);
    if (count < 0) fail<InputError>("the text is not UTF-8");
    const bool fitted = count <= std::ssize(characters);
    characters.resize(count);
    return fitted;
  };
  if (!decompose()) decompose();
  for (Character& c : characters) {
    c = c == U'’' || c == U'‘' ? '\'' : c == U'“' || c == U'”' ? '"' : c == U'‐' ? '-' : utf8proc_tolower(c);
  }
  characters.resize(utf8proc_normalize_utf32(characters.data(), std::ssize(characters), form));
  return characters;
}

enum class Kind { space, letter, digit, mark, single };

/// Han, kana, Thai, Lao, Myanmar and Khmer put no spaces between words, so each character is a token.
bool is_unspaced(Character c) {
  constexpr std::pair<Character, Character> ranges[] = {{0x0E00, 0x0EFF},  {0x1000, 0x109F}, {0x1780, 0x17FF},
                                                        {0x3005, 0x30FF},  {0x3400, 0x9FFF}, {0xF900, 0xFAFF},
                                                        {0x20000, 0x3FFFF}};
  return std::ranges::any_of(ranges,
                             [c](const auto& range) { return c >= range.first && c <= range.second; });
}

Kind kind_of(Character c) {
  const utf8proc_category_t category = utf8proc_category(c);
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO)
    return c > 127 && is_unspaced(c) ? Kind::single : Kind::letter;
  if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) return Kind::mark;
  if (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO) return Kind::digit;
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF ? Kind::space : Kind::single;
}

void tokenise_prose(std::string_view text, const TokenSink& sink) {
  const std::vector<Character> characters = plain_characters(text);
  const auto kind = [&](std::size_t i) {
    return i < characters.size() ? kind_of(characters[i]) : Kind::space;
  };
  const auto in_word = [&](std::size_t i) { return kind(i) == Kind::letter || kind(i) == Kind::digit; };
  const auto joins = [&](std::size_t i) {  // don't, well-known, 3.14, 1,000, 10:30
    const Character c = i < characters.size() ? characters[i] : ' ';
    if (c == '\'' || c == '-') return in_word(i + 1);
    return (c == '.' || c == ',' || c == ':') && kind(i - 1) == Kind::digit && kind(i + 1) == Kind::digit;
  };
  std::string token;
  for (std::size_t begin = 0, end = 1; begin < characters.size(); begin = end++) {
    if (kind(begin) == Kind::space) continue;
    const bool word = in_word(begin);
    while (kind(end) == Kind::mark || (word && (in_word(end) || joins(end)))) ++end;
    token.clear();
    for (std::size_t i = begin; i < end; ++i) {
      utf8proc_uint8_t bytes[4];
      token.append(bytes, bytes + utf8proc_encode_char(characters[i], bytes));
    }
    sink(token);
  }
}

/// A long line that stops in mid-sentence was broken by an editor, not by its writer.
bool is_wrapped(std::string_view line, std::string_view last_token) {
  const auto length = std::ssize(plain_characters(line));
  return length >= 50 && length <= 100 && last_token != "." && last_token != "!" && last_token != "?" &&
         last_token != "。";
}

}  // namespace

void tokenise_words(std::string_view text, TokenRule rule, const TokenSink& sink) {
  if (rule == TokenRule::prose) return tokenise_prose(text, sink);
  for_each_between_spaces(text, sink);
}

void tokenise(std::string_view text, TokenRule rule, const TokenSink& sink) {
  std::string last;  // empty after an end token
  const TokenSink noting = [&](std::string_view token) { sink(last = token); };
  while (!text.empty()) {
    const std::size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    tokenise_words(line, rule, noting);
    if (rule == TokenRule::spaces || (!last.empty() && (text.empty() || !is_wrapped(line, last)))) {
      sink(end_token);
      last.clear();
    }
  }
}

TokenRule guess_token_rule(std::string_view text) {
  std::size_t alone = 0, attached = 0, unknown = 0;
  for_each_between_spaces(text, [&](std::string_view token) {
    if (token.ends_with(',') || token.ends_with('.')) ++(token.size() == 1 ? alone : attached);
    unknown += token == unknown_token;
  });
  return unknown >= 10 || alone > 4 * attached + 10 ? TokenRule::spaces : TokenRule::prose;
}

Vocabulary::Vocabulary(const std::vector<std::string>& tokens) : tokens_(tokens) {
  for (int number = 0; const std::string& token : tokens) numbers_.emplace(token, number++);
}

int Vocabulary::add(std::string_view token) {
  if (const auto found = numbers_.find(token); found != numbers_.end()) return found->second;
  const int number = static_cast<int>(tokens_.size());
  numbers_.emplace(tokens_.emplace_back(token), number);
  return number;
}

int Vocabulary::operator[](std::string_view token) const {
  const auto found = numbers_.find(token);
  return found != numbers_.end() ? found->second : numbers_.at(std::string(unknown_token));
}

}  // namespace snug
