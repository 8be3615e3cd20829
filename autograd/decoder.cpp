#include <algorithm>
#include <numeric>

#include <snug/autograd/decoder.hpp>
#include <snug/autograd/row_sums.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

/// Enough that the weights' gradient is read and written seldom, and few enough for the last cache.
constexpr int max_rows = 288;

}  // namespace

Variable decoder_loss(const Variable& states, const Variable& words, const Variable& bias,
                      std::span<const int> targets, Precision precision) {
  const int rows = states.size(0), vocabulary = words.size(0), units = words.size(1);
  if (states.shape() != Shape{rows, units} || bias.shape() != Shape{vocabulary} ||
      std::ssize(targets) != rows) {
    fail("decoder: states ", states.shape(), ", words ", words.shape(), ", bias ", bias.shape(), " and ",
         targets.size(), " targets do not match");
  }
  for (const int target : targets) {
    if (target < no_target || target >= vocabulary)
      fail("decoder: target ", target, " with ", vocabulary, " words");
  }
  const auto counted = rows - std::ranges::count(targets, no_target);
  if (counted == 0) fail("decoder: there is no target");
  const float share = 1 / static_cast<float>(counted);

  const bool learns = !NoGradient::active() && (states.node() || words.node() || bias.node());
  const PackedMatrix decode(words.value().transpose(), precision);
  const PackedMatrix encode = learns ? PackedMatrix(words.value(), precision) : PackedMatrix();
  const auto gradient_of = [&](const Variable& x) {
    return learns ? Tensor::uninitialised(x.shape()) : Tensor();
  };
  const Tensor d_states = gradient_of(states), d_words = gradient_of(words);
  const RowSums row_sums(vocabulary);

  const int chunk = std::min(rows, max_rows);
  const Tensor buffer = Tensor::uninitialised({chunk, vocabulary}), offsets = bias.value().contiguous();
  std::vector<float> losses(rows);
  for (int first = 0; first < rows; first += chunk) {
    const int count = std::min(chunk, rows - first);
    const Tensor x = states.value().narrow(0, first, count), logits = buffer.narrow(0, 0, count);
    decode.multiply(x, every_row(offsets), logits);
    row_sums.add(logits, [&](Index i, float* row) {  // each row becomes its gradient
      const int target = targets[first + i];
      losses[first + i] =
          target == no_target ? 0 : isa().cross_entropy(row, vocabulary, target, 0, share, row);
      if (target == no_target) std::fill_n(row, vocabulary, 0.0F);
    });
    if (!learns) continue;
    encode.multiply(logits, {}, d_states.narrow(0, first, count));
    PackedMatrix(x, precision)
        .multiply(logits.transpose(), first == 0 ? Matrix{} : matrix_of(d_words), d_words);
  }

  const Tensor d_bias = row_sums.total();
  const auto loss = static_cast<float>(std::accumulate(losses.begin(), losses.end(), 0.0) * share);
  return Variable::result(
      Tensor::full({}, loss), {states.node(), words.node(), bias.node()},
      [=, states = states.sink(), words = words.sink(), bias = bias.sink()](const Tensor& g) {
        const auto scaled = [&](const Tensor& d) { return g.item() == 1 ? d : d * g.item(); };
        states.add(scaled(d_states));
        words.add(scaled(d_words));
        bias.add(scaled(d_bias));
      });
}

}  // namespace snug
