// Softmax over one row of logits.
#pragma once

#include <snug/tensor/kernels/activations.hpp>

namespace snug::SNUG_TARGET {

inline float largest(const float* logits, int classes) {
  Vec peaks = broadcast(logits[0]);
  for_each_vector(classes, [&](auto at) { peaks = max(peaks, at.keep(at.read(logits), peaks)); });
  float lane_peaks[lanes];
  store(lane_peaks, peaks);
  float peak = logits[0];
  for (const float lane_peak : lane_peaks) peak = lane_peak > peak ? lane_peak : peak;
  return peak;
}

inline void log_softmax(const float* logits, int classes, float* output) {
  const float peak = largest(logits, classes);

  Vec total = zero();  // of e^(x - peak), which cannot overflow
  for_each_vector(classes,
                  [&](auto at) { total = total + at.keep(exp(at.read(logits) - broadcast(peak)), zero()); });
  const Vec log_total = broadcast(__builtin_logf(sum(total)));
  for_each_vector(classes, [=](auto at) { at.write(output, at.read(logits) - broadcast(peak) - log_total); });
}

inline void softmax(const float* logits, int classes, float* output) {
  log_softmax(logits, classes, output);
  for_each_vector(classes, [=](auto at) { at.write(output, exp(at.read(output))); });
}

/// loss = -sum(target * log p) and gradient = p - target, where target = (1 - s) * one-hot + s / classes.
inline float cross_entropy(const float* logits, int classes, int label, float smoothing, float weight,
                           float* gradient) {
  const float peak = largest(logits, classes), of_label = logits[label] - peak;
  Vec powers = zero(), shifted = zero();
  for_each_vector(classes, [&](auto at) {
    const Vec x = at.keep(at.read(logits) - broadcast(peak), zero()), power = at.keep(exp(x), zero());
    shifted = shifted + x;
    powers = powers + power;
    at.write(gradient, power);
  });
  const float total = sum(powers), spread = smoothing / static_cast<float>(classes);
  const Vec scale = broadcast(weight / total), offset = broadcast(-weight * spread);
  for_each_vector(classes, [=](auto at) { at.write(gradient, fma(at.read(gradient), scale, offset)); });
  gradient[label] -= weight * (1 - smoothing);
  return __builtin_logf(total) - (1 - smoothing) * of_label - spread * sum(shifted);
}

}  // namespace snug::SNUG_TARGET
