// The pieces of NAME.h and NAME.c that are not kernels. Their symbols start with model_ until they are
// renamed.
#pragma once

#include <snug/nn/export/generator/plan.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/graph/simplify.hpp>

namespace snug {

/// NAME.h, renamed already.
std::string c_header(const Model& model, const CPlan& plan, const COptions& options);

struct CKernelFile {
  const char *name, *text;  // the name is without its ".h"
};
/// The files of nn/export/c/ that these steps need, in order.
std::vector<CKernelFile> c_kernel_files(const CPlan& plan);

/// A step's weights, in the order in which its kernel reads them. In int8 they are whole numbers.
std::vector<float> c_weights(const Network& network, const PlannedStep& step, bool int8);

/// The same with the scales and biases, for nn/export/c/byte_matrix.h.
std::vector<std::uint32_t> c_byte_matrix(const Network& network, const PlannedStep& step);

/// For each step but a picture's first, its constants and the function row_N.
std::string c_steps(const Network& network, const CPlan& plan);
/// The `view` that a picture's first step writes.
std::string c_input_view(const CPlan& plan);
/// The function run_steps.
std::string c_schedule(const CPlan& plan);

/// The self-test's sequence, as in nn/export/c/results.h.
inline std::uint32_t next_test_number(std::uint32_t& state) {
  return (state = state * 1664525U + 1013904223U) >> 8;
}
/// The logits that the self-test must find, and its frames with what they scale to.
std::string c_expected_logits(const Model& model);
std::string c_test_frames(const InputShape& input);

}  // namespace snug
