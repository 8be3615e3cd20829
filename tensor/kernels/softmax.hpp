// Softmax over one row of logits.
#pragma once

#include <snug/tensor/kernels/activations.hpp>

namespace snug::SNUG_TARGET {

inline void log_softmax(const float* logits, int classes, float* output) {
  Vec peaks = broadcast(logits[0]);
  for_each_vector(classes, [&](auto at) { peaks = max(peaks, at.keep(at.read(logits), peaks)); });
  float lane_peaks[lanes];
  store(lane_peaks, peaks);
  float peak = logits[0];
  for (const float lane_peak : lane_peaks) peak = lane_peak > peak ? lane_peak : peak;

  Vec total = zero();  // of e^(x - peak), which cannot overflow
  for_each_vector(classes,
                  [&](auto at) { total = total + at.keep(exp(at.read(logits) - broadcast(peak)), zero()); });
  const Vec log_total = broadcast(__builtin_logf(sum(total)));
  for_each_vector(classes, [=](auto at) { at.write(output, at.read(logits) - broadcast(peak) - log_total); });
}

/// loss = -sum(target * log p) and gradient = p - target, where target = (1 - s) * one-hot + s / classes.
inline float cross_entropy(const float* logits, int classes, int label, float smoothing, float* gradient) {
  log_softmax(logits, classes, gradient);
  const float log_of_label = gradient[label], spread = smoothing / static_cast<float>(classes);
  Vec logs = zero();
  for_each_vector(classes, [&](auto at) {
    logs = logs + at.read(gradient);
    at.write(gradient, exp(at.read(gradient)) - broadcast(spread));
  });
  gradient[label] -= 1 - smoothing;
  return -(1 - smoothing) * log_of_label - spread * sum(logs);
}

}  // namespace snug::SNUG_TARGET
