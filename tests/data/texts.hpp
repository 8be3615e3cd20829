// Made-up text for tests.
#pragma once

#include <fstream>

#include "support.hpp"

namespace snug::test {

inline void write(const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

/// Lines of ten words, each drawn from `different` ones of three letters. A line is 11 tokens with its end.
inline std::string random_words(int count, std::uint64_t seed, int different = 500) {
  Random random(seed);
  std::string text;
  for (int i = 1; i <= count; ++i) {
    const int word = random.below(different);
    for (const int letter : {word / 676, word / 26 % 26, word % 26}) text += static_cast<char>('a' + letter);
    text += i % 10 == 0 ? '\n' : ' ';
  }
  return text;
}

}  // namespace snug::test
