#include <algorithm>
#include <cmath>
#include <numeric>

#include <snug/nn/pretrained/channel_ranking.hpp>
#include <snug/nn/pretrained/cholesky.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

/// A reader with more outputs is judged by this many random mixtures of them, which keep their variance.
constexpr int max_outputs = 96;

/// What is left of a reader once the chosen channels have been regressed out: a pivoted Cholesky
/// factorisation.
class Residual {
 public:
  explicit Residual(const ChannelReader& reader)
      : covariance_(reader.covariance),
        factor_(Tensor::uninitialised(covariance_.shape())),
        variances_(covariance_.size(0)) {
    Tensor weights = reader.weights;
    if (weights.size(0) > max_outputs)
      weights = matmul(Tensor::uniform({max_outputs, weights.size(0)}, 1, Random(0)), weights);
    cross_ = matmul(weights, covariance_);
    cross_ =
        cross_ *
        (1 / std::sqrt(std::max(sum_to(cross_ * weights, {}).item(), 1e-30F)));  // to a total variance of one
    for (int c = 0; c < std::ssize(variances_); ++c) variances_[c] = covariance_.at({c, c});
  }

  /// Adds, for each channel, the output variance that choosing it next would explain.
  void add_gains(std::span<float> gains) const {
    std::vector<float> squares(gains.size());
    for (const float* row = cross_.data(); row < cross_.data() + cross_.count(); row += gains.size()) {
      for (std::size_t c = 0; c < gains.size(); ++c) squares[c] += row[c] * row[c];
    }
    for (std::size_t c = 0; c < gains.size(); ++c) gains[c] += squares[c] / std::max(variances_[c], 1e-20F);
  }

  void choose(int channel) {
    const float scale = 1 / std::sqrt(std::max(variances_[channel], 1e-20F));
    Tensor row = covariance_.narrow(0, channel, 1);
    if (chosen_ > 0) {
      const Tensor earlier = factor_.narrow(0, 0, chosen_);
      row = row - matmul(earlier.narrow(1, channel, 1).transpose().contiguous(), earlier);
    }
    row = row * scale;
    factor_.narrow(0, chosen_++, 1).assign(row);

    const float* along = row.data();
    const std::size_t channels = variances_.size();
    for (float* output = cross_.data(); output < cross_.data() + cross_.count(); output += channels) {
      const float explained = output[channel] * scale;
      for (std::size_t c = 0; c < channels; ++c) output[c] -= explained * along[c];
    }
    for (std::size_t c = 0; c < channels; ++c) variances_[c] -= along[c] * along[c];
  }

 private:
  Tensor covariance_;
  Tensor factor_;                 // [chosen, channels]: the Cholesky factor's columns so far
  Tensor cross_;                  // [outputs, channels]: the covariance of the residual outputs and channels
  std::vector<float> variances_;  // of the residual channels
  int chosen_ = 0;
};

}  // namespace

ChannelRanking rank_channels(std::span<const ChannelReader> readers) {
  const int channels = readers[0].covariance.size(0);
  std::vector<Residual> residuals(readers.begin(), readers.end());
  std::vector<int> left(channels);
  std::iota(left.begin(), left.end(), 0);
  ChannelRanking ranking{.unexplained = std::vector<float>(channels + 1)};
  while (!left.empty()) {
    std::vector<float> gains(channels);
    for (const Residual& residual : residuals) residual.add_gains(gains);
    const int best = std::ranges::max(left, {}, [&](int channel) { return gains[channel]; });
    for (Residual& residual : residuals) residual.choose(best);
    ranking.unexplained[ranking.order.size()] = gains[best] / static_cast<float>(readers.size());
    ranking.order.push_back(best);
    std::erase(left, best);
  }
  // What k channels leave unexplained is what the others go on to gain.
  std::partial_sum(ranking.unexplained.rbegin(), ranking.unexplained.rend(), ranking.unexplained.rbegin());
  return ranking;
}

// The dropped channels d are regressed on the kept ones k: W' = W[k] + W[d] C[d, k] C[k, k]^-1.
Tensor refitted_weights(const ChannelReader& reader, const Tensor& factor, int kept) {
  const int dropped = reader.weights.size(1) - kept;
  const Tensor lost = matmul(reader.weights.narrow(1, kept, dropped),
                             reader.covariance.narrow(0, kept, dropped).narrow(1, 0, kept));
  return reader.weights.narrow(1, 0, kept) +
         cholesky_solve(factor.narrow(0, 0, kept).narrow(1, 0, kept), lost.transpose()).transpose();
}

}  // namespace snug
