// Helpers that the tests share.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <snug/apps/lessons/patterns.hpp>
#include <snug/autograd/variable.hpp>
#include <snug/data/corpus.hpp>
#include <snug/data/images.hpp>
#include <snug/tensor/error.hpp>

namespace snug::test {

/// Whether SNUG_EMULATED is set. Floating point is a hundred times slower under QEMU, so tests do less there.
bool emulated();
inline int cases(int natively) { return emulated() ? natively / 10 : natively; }

/// Runs `body` on each instruction set that this processor has.
void on_every_isa(const std::function<void()>& body);

Variable random_variable(const Shape& shape, Random& random, float bound = 1);
std::vector<float> to_vector(const Tensor& tensor);

/// The largest difference, over the largest magnitude in `expected`. Infinite if shapes differ or for a NaN.
double relative_error(const Tensor& actual, const Tensor& expected, double min_scale = 1e-3);

/// Holds the gradients of a random weighting of `function()` against central differences.
void check_gradients(const std::function<Variable()>& function, const std::vector<Variable>& inputs,
                     float step = 1e-2F, double tolerance = 1e-2);

/// The message of the `Error` that `action` throws, or a note that it threw none.
template <class Error = InputError, class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

#define CHECK_HAS(text, part)                                                                   \
  do {                                                                                          \
    const std::string checked_text = (text), wanted_part = (part);                              \
    CHECK_MESSAGE(checked_text.find(wanted_part) != std::string::npos, checked_text, " lacks ", \
                  wanted_part);                                                                 \
  } while (false)

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Writes `set` as the IDX files of split `prefix` ("train" or "t10k").
void write_idx(const std::string& folder, const std::string& prefix, const ImageSet& set);

/// Lines such as "The cat chases a red ball.", in which each subject has a verb of its own.
std::string sentences(int count, std::uint64_t seed);

/// Twelve words that count up to the last and down again, so that the next depends on the two before it.
Corpus counting_corpus();

}  // namespace snug::test
