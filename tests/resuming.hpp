#pragma once

#include <snug/nn/train/checkpoints.hpp>

#include "support.hpp"

namespace snug::test {

/// Runs `run` whole, saving at every `one_in`th chance, and again from each of those checkpoints. All must
/// give the same text. Returns that.
inline std::string check_resuming(int one_in, const std::function<std::string(Checkpoints*)>& run) {
  Stopwatch clock;
  std::vector<std::string> saved;
  int chances = 0;
  Checkpoints saving(
      clock, [&] { return ++chances % one_in == 0; },
      [&](const TensorFile& file) { saved.push_back(to_safetensors(file)); });
  std::string expected = run(&saving);
  CHECK(saved.size() >= 3);
  for (int passed = 0; const std::string& bytes : saved) {
    int left = 0;
    Checkpoints resuming(clock, [&] { return ++left < 0; }, {});
    resuming.restore(bytes);
    passed += one_in;
    CHECK_MESSAGE((run(&resuming) == expected), "from chance ", passed, " of ", chances);
    CHECK((2 * passed < chances || left < chances));  // it did not just start again
  }
  return expected;
}

}  // namespace snug::test
