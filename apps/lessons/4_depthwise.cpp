// One kernel, from a plain loop to vectors to fusion: docs/lessons/4-depthwise.md
// Every rung computes a 3x3 depthwise convolution of relu(x), with zeros around the picture.
#include <cstdio>

#include <snug/apps/lessons/lesson.hpp>
#include <snug/autograd/convolution.hpp>
#include <snug/autograd/map_operations.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/simd/portable.hpp>
#include <snug/tensor/threads.hpp>

using namespace snug;
using portable::lanes, portable::Vec;

constexpr int batch = 64, side = 32, channels = 6;

/// Calls `body(tap, pixel)` for the input pixels under output pixel (y, x).
template <class Body>
void for_each_tap(int y, int x, const Body& body) {
  for (int tap = 0; tap < 9; ++tap) {
    const int row = y + tap / 3 - 1, column = x + tap % 3 - 1;
    if (row >= 0 && row < side && column >= 0 && column < side) body(tap, row * side + column);
  }
}

/// Rung 1, on [sample][pixel][channel].
void plain_loop(const float* in, const float* weights, float* out) {
  for (int sample = 0; sample < batch; ++sample, in += side * side * channels) {
    for (int pixel = 0; pixel < side * side; ++pixel) {
      for (int c = 0; c < channels; ++c) {
        float sum = 0;
        for_each_tap(pixel / side, pixel % side, [&](int tap, int from) {
          sum += weights[c * 9 + tap] * std::max(in[from * channels + c], 0.0F);
        });
        *out++ = sum;
      }
    }
  }
}

/// Rung 2: the same loop on one plane, [pixel][lane], with a sample in each lane.
void vector_loop(const float* in, const float* weights, float* out) {
  for (int pixel = 0; pixel < side * side; ++pixel) {
    Vec sum = portable::broadcast(0);
    for_each_tap(pixel / side, pixel % side, [&](int tap, int from) {
      sum = fma(portable::broadcast(weights[tap]),
                max(portable::broadcast(0), portable::load(in + from * lanes)), sum);
    });
    portable::store(out + pixel * lanes, sum);
  }
}

int main() {
  set_threads(1);
  const Tensor images = Tensor::uniform({batch, side, side, channels}, 1, Random(1));
  const Variable weights(Tensor::uniform({channels, 1, 3, 3}, 1, Random(2)));
  const Tensor expected = Tensor::uninitialised(images.shape());
  const double plain =
      milliseconds([&] { plain_loop(images.data(), weights.value().data(), expected.data()); });
  bool all_agree = true;
  const auto report = [&](const std::string& rung, double time, const Tensor& result) {
    std::printf("%-46s %7.3f ms %6.1fx\n", rung.c_str(), time, plain / time);
    all_agree = all_agree && nearly_equal(result, expected);
  };
  report("1. plain loop", plain, expected);

  use_isa("portable");  // so that maps have its four lanes
  const LaneMap in(images), out(images);
  const double in_lanes = milliseconds([&] {
    for (int c = 0; c < channels; ++c) {
      for (int group = 0; group < batch / lanes; ++group)
        vector_loop(in.plane(c, group), weights.value().data() + c * 9, out.plane(c, group));
    }
  });
  report("2. four samples in a vector", in_lanes, out.to_tensor());

  // From here on it is the engine's kernel. `sum` stores the ReLU's result; without it the ReLU stays
  // pending.
  const auto engine = [&](const std::string& rung, bool fused) {
    const FeatureMap rectified = activate(FeatureMap(Variable(images)), Activation::relu);
    const auto run = [&] {
      return depthwise(fused ? rectified : sum({{rectified}}), weights, Window::square(3));
    };
    report(rung, milliseconds(run), to_variable(run()).value());
  };
  engine("3. padded rows, and tiles in registers", false);
  use_isa("");
  engine("4. the same source, for " + std::string(isa().name), false);
  engine("5. the ReLU fused into the load", true);
  claim(all_agree, "Every rung gives the same numbers.");
}
