#include <complex>

#include <snug/data/signal/augmentation.hpp>
#include <snug/data/signal/front_end_choice.hpp>

#include "recordings.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

/// One band of one frame, by the definition of the Fourier transform.
double plain_decibels(const FrontEnd& front_end, const float* frame, int band) {
  const int length = front_end.frame_length;
  const std::vector<double> edges = front_end.band_edges();
  double power = 0;
  for (int bin = 0; bin <= length / 2; ++bin) {
    const double hertz = bin * front_end.rate / length;
    const double weight = std::min((hertz - edges[band]) / (edges[band + 1] - edges[band]),
                                   (edges[band + 2] - hertz) / (edges[band + 2] - edges[band + 1]));
    std::complex<double> sum;
    for (int n = 0; weight > 0 && n < length; ++n) {
      const double turn = 2 * std::numbers::pi * n / length;
      sum += frame[n] * (1 - std::cos(turn)) / length * std::polar(1.0, -turn * bin);
    }
    power += weight * std::norm(sum);
  }
  return 10 * std::log10(power);
}

}  // namespace

TEST_CASE("the log-mel front end follows its definition") {
  for (const int length : {32, 256, 1024}) {
    const FrontEnd front_end{.rate = 16000,
                             .frames = 3,
                             .hop = length / 3,
                             .frame_length = length,
                             .bands = std::min(40, length / 8)};
    const std::vector<float> samples = glide(300, 5000, 0.11, 16000, Random(length));
    const std::vector<float> decibels = decibels_of(front_end, samples);
    const Features bytes = features_of(front_end, samples);
    REQUIRE(std::ssize(decibels) == ((std::ssize(samples) - length) / front_end.hop + 1) * front_end.bands);
    for (int i = 0; i < 2 * front_end.bands; ++i) {
      const double expected =
          plain_decibels(front_end, &samples[i / front_end.bands * front_end.hop], i % front_end.bands);
      CHECK(std::abs(decibels[i] - expected) < 1e-3);
      CHECK(std::abs(bytes[i] - 2.5 * (expected + 100)) < 0.51);
    }
  }
}

TEST_CASE("a stream gives the same windows in blocks of any size") {
  const FrontEnd front_end{.rate = 8000, .frames = 6, .hop = 100, .frame_length = 128, .bands = 8};
  const std::vector<float> samples = glide(300, 3000, 0.17, 8000, Random(1));  // 13 frames
  const Features all = features_of(front_end, samples);
  for (const std::size_t block : {1, 7, 5000}) {
    std::vector<std::int64_t> last_frames;
    WindowStream stream(front_end, [&](const Features& window, std::int64_t end) {
      last_frames.push_back((end - 128) / 100 + 1);
      CHECK(std::equal(window.begin(), window.end(), all.begin() + (last_frames.back() - 6) * 8));
    });
    for (std::size_t first = 0; first < samples.size(); first += block)
      stream.push(std::span(samples).subspan(first, std::min(block, samples.size() - first)));
    stream.finish();
    CHECK(last_frames == std::vector<std::int64_t>{6, 9, 12, 13});
  }
}

TEST_CASE("before a short recording, a sensor rests at its first reading") {
  const FrontEnd front_end{.rate = 50, .frames = 4, .sensors = {{"x", 10, 2}}};
  Features seen;
  WindowStream stream(front_end, [&](const Features& window, std::int64_t) { seen = window; });
  stream.push(std::vector<float>{12, 8});
  stream.finish();
  CHECK(seen == Features{191, 191, 191, 64});
  CHECK(expand_reading(compress_reading(-1)) == doctest::Approx(-1).epsilon(0.02));
}

TEST_CASE("every front end on offer is valid, and spans its window") {
  for (const double seconds : {0.06, 0.5, 1.0, 5.0, 30.0}) {
    for (const auto& [rate, sensors] :
         {std::pair{8000.0, 0}, {16000.0, 0}, {44100.0, 0}, {100.0, 3}, {12000.0, 1}}) {
      if (rate * seconds > 1e6) continue;
      for (const FrontEnd& own : front_ends_around(
               usual_front_end(rate, std::llround(rate * seconds), std::vector<Sensor>(sensors)))) {
        CHECK_NOTHROW(own.validate());
        CHECK(static_cast<double>(own.samples_in(own.frames)) / own.rate > 0.9 * seconds);
      }
    }
  }
  CHECK_HAS(error_of([] { usual_front_end(16000, 16000 * 3600, {}); }), "--window");
}

TEST_CASE("background noise fills the silence around a clip") {
  const FrontEnd front_end{.rate = 8000, .frames = 8, .hop = 100, .frame_length = 128, .bands = 2};
  const std::vector<Features> hum{{250, 0}};
  std::vector<float> window(16);
  int humming = 0;
  for (int draw = 0; draw < 40; ++draw) {
    SignalAugmenter(front_end, hum, {.distorts = false, .masks = false})
        .draw({200, 200}, Random(draw), window);
    humming += window[0] > 50 && window[1] < 10;
  }
  CHECK((humming > 5 && humming < 35));
}

}  // namespace snug::test
