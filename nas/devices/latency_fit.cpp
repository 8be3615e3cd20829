#include <algorithm>
#include <cmath>

#include <snug/nas/devices/latency_model.hpp>

namespace snug {

// Each observation is divided by its time, so the target is all ones. Coordinate descent keeps the weights at
// or above zero, and reweighting by Huber's rule tames a timing that something else disturbed.
Terms fit_latency(const std::vector<Observation>& observations) {
  const std::size_t rows = observations.size();
  std::vector<std::vector<double>> columns(observations.at(0).work.size());
  for (const auto& [work, milliseconds] : observations) {
    for (std::size_t j = 0; const auto& [name, count] : work)
      columns[j++].push_back(count / (1e6 * milliseconds));
  }
  std::vector<double> weights(columns.size()), errors(rows, -1), trust(rows, 1);
  for (int sweep = 1; sweep <= 2000; ++sweep) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      double slope = 0, curvature = 0;
      for (std::size_t i = 0; i < rows; ++i) {
        slope += trust[i] * columns[j][i] * errors[i];
        curvature += trust[i] * columns[j][i] * columns[j][i];
      }
      const double change = curvature > 0 ? std::max(-weights[j], -slope / curvature) : 0;
      weights[j] += change;
      for (std::size_t i = 0; i < rows; ++i) errors[i] += change * columns[j][i];
    }
    for (std::size_t i = 0; sweep % 200 == 0 && i < rows; ++i)
      trust[i] = std::min(1.0, 0.05 / std::abs(errors[i]));
  }
  Terms nanoseconds = observations[0].work;
  for (std::size_t j = 0; auto& [name, value] : nanoseconds) value = weights[j++];
  return nanoseconds;
}

}  // namespace snug
