#include <algorithm>
#include <cmath>

#include <snug/nn/optimiser.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr Index longest_slice = 1 << 15;
constexpr Index least_for_threads = 1 << 17;  // values; fewer are done before another thread wakes

/// Part of one parameter: the unit of work.
struct Slice {
  Tensor gradient;
  float *weights, *first, *second;
  Index start, count;
  int steps;
  float squares = 0;
};

template <class Body>
void for_each_slice(std::vector<Slice>& slices, Index values, const Body& body) {
  const int tasks = values < least_for_threads ? 1 : threads();
  parallel_for(tasks, [&](int task) {
    for (std::size_t i = task; i < slices.size(); i += tasks) body(slices[i]);
  });
}

}  // namespace

float Optimiser::step(const ParameterStore& parameters, float rate) {
  const bool adam = settings_.method == Method::adam;
  std::vector<Slice> slices;
  Index values = 0;
  for (const auto& [name, parameter] : parameters.all()) {
    if (!parameter.gradient()) continue;
    const Tensor gradient = parameter.gradient().contiguous();
    parameter.clear_gradient();
    Memory& memory = memory_[name];
    if (memory.steps++ == 0) {
      memory.first = Tensor::zeros(parameter.shape());
      if (adam) memory.second = Tensor::zeros(parameter.shape());
    }
    for (Index start = 0; start < gradient.count(); start += longest_slice) {
      slices.push_back({gradient, parameter.value().values().data(), memory.first.data(),
                        memory.second.data(), start, std::min(longest_slice, gradient.count() - start),
                        memory.steps});
    }
    values += gradient.count();
  }

  for_each_slice(slices, values,
                 [](Slice& s) { s.squares = isa().sum_of_squares(s.gradient.data() + s.start, s.count); });
  double squares = 0;
  for (const Slice& slice : slices) squares += slice.squares;
  const auto norm = static_cast<float>(std::sqrt(squares));
  if (!std::isfinite(norm)) return norm;

  const float scale = settings_.clip > 0 && norm > settings_.clip ? settings_.clip / norm : 1;
  for_each_slice(slices, values, [&](const Slice& s) {
    kernels::Update update{rate, settings_.decay, scale, settings_.momentum, settings_.second_momentum, 1,
                           1e-8F};
    const float* gradient = s.gradient.data() + s.start;
    if (!adam)
      return isa().sgd(update, settings_.method == Method::nesterov, s.count, gradient, s.weights + s.start,
                       s.first + s.start);
    update.rate /= static_cast<float>(1 - std::pow(update.beta1, s.steps));
    update.second_scale /= static_cast<float>(1 - std::pow(update.beta2, s.steps));
    isa().adam(update, s.count, gradient, s.weights + s.start, s.first + s.start, s.second + s.start);
  });
  return norm;
}

}  // namespace snug
