#include <algorithm>

#include <utf8proc.h>

#include <snug/data/text/private_words.hpp>
#include <snug/data/token_rule.hpp>

namespace snug {
namespace {

using enum CharacterKind;

constexpr int digits_of_a_secret = 3;
constexpr int max_marks_between_groups = 2;  // as in "(0) - 12"

int count_kind(std::span<const Character> string, CharacterKind kind) {
  return static_cast<int>(std::ranges::count(string, kind, kind_of));
}

/// The ² of km² is no digit of a password.
bool is_decimal_digit(Character c) { return utf8proc_category(c) == UTF8PROC_CATEGORY_ND; }

bool is_address(std::span<const Character> string) {
  const auto is_letter = [&](std::size_t i) { return i < string.size() && kind_of(string[i]) == letter; };
  int separators = 0;
  for (std::size_t i = 0; i + 1 < string.size(); ++i) {
    const Character c = string[i];
    if (c == '@' && is_alphanumeric(string[i + 1])) return true;
    // "example.org", but not "e.g" or "so...what"
    if (c == '.' && i > 0 && string[i - 1] != '.' && is_letter(i + 1) && is_letter(i + 2)) return true;
    separators += c == '/' || c == '\\' || c == ':';
  }
  return separators >= 2;
}

/// What a token can be in a secret that has spaces in it.
struct Role {
  enum { word, number, punctuation, full_stop, at_sign, line_end } kind = word;
  int digits = 0;
  bool is_private = false;
};

Role role_of(const std::string& spelling) {
  if (spelling == end_token) return {Role::line_end};
  const std::vector<Character> characters = decomposed(spelling);
  const int digits = count_kind(characters, digit);
  if (is_private(characters)) return {digits > 0 ? Role::number : Role::word, digits, true};
  if (count_kind(characters, letter) > 0) return {};
  if (digits > 0) return {Role::number, digits};
  return {spelling == "." ? Role::full_stop : spelling == "@" ? Role::at_sign : Role::punctuation};
}

class Hider {
 public:
  Hider(std::span<const int> tokens, const std::vector<std::string>& spellings)
      : tokens_(tokens), hides_(tokens.size()) {
    std::ranges::transform(spellings, std::back_inserter(roles_), role_of);
  }

  std::vector<bool> find() {
    for (std::size_t i = 0, group_end = 0; i < tokens_.size(); ++i) {
      if (role(i).is_private) hides_[i] = true;
      if (role(i).kind == Role::number && i >= group_end) group_end = hide_digit_groups(i);
      if (role(i).kind != Role::at_sign) continue;
      hide_dotted_name(i, -1);
      hide_dotted_name(i, 1);
    }
    return std::move(hides_);
  }

 private:
  const Role& role(std::size_t position) const { return roles_[tokens_[position]]; }

  /// Numbers with no word between them count as one, also across a line end. Returns where they end.
  std::size_t hide_digit_groups(std::size_t begin) {
    std::size_t end = begin;
    int digits = 0;
    for (int marks = 0; end < tokens_.size() && role(end).kind != Role::word; ++end) {
      digits = std::min(digits + role(end).digits, digits_of_a_secret);
      marks = role(end).kind == Role::number ? 0 : marks + (role(end).kind != Role::line_end);
      if (marks > max_marks_between_groups) break;
    }
    for (std::size_t i = begin; i < end && digits == digits_of_a_secret; ++i) {
      if (role(i).kind == Role::number) hides_[i] = true;
    }
    return end;
  }

  /// The words of "example . org", from beside an @ in `direction`.
  void hide_dotted_name(std::size_t at_sign, int direction) {
    // A position before the first wraps around, and so is out of range too.
    const auto is = [&](std::size_t i, auto kind) { return i < tokens_.size() && role(i).kind == kind; };
    for (std::size_t i = at_sign + direction; is(i, Role::word); i += 2 * direction) {
      hides_[i] = true;
      if (!is(i + direction, Role::full_stop)) return;
    }
  }

  std::span<const int> tokens_;
  std::vector<Role> roles_;  // by spelling
  std::vector<bool> hides_;  // by position
};

}  // namespace

bool is_private(std::span<const Character> string) {
  const int letters = count_kind(string, letter);
  if (letters == std::ssize(string)) return false;
  const int digits = count_kind(string, digit);
  if (digits >= digits_of_a_secret) return true;
  if (letters == 0) return false;
  return std::ranges::any_of(string, is_decimal_digit) || is_address(string);
}

void hide_private_words(std::span<int> tokens, const std::vector<std::string>& spellings, int hidden) {
  const std::vector<bool> hides = Hider(tokens, spellings).find();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (hides[i]) tokens[i] = hidden;
  }
}

}  // namespace snug
