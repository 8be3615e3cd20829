#pragma once

#include <array>
#include <string_view>

namespace snug {

/// How text is cut into tokens. docs/text.md gives the rules.
enum class TokenRule {
  prose,   // lower-cased words, numbers and single marks
  spaces,  // whatever stands between spaces, unchanged: for corpora that are tokenised already
};
inline constexpr std::array token_rule_names{"prose", "spaces"};

/// Every vocabulary has these two.
constexpr std::string_view unknown_token = "<unk>", end_token = "<eos>";

}  // namespace snug
