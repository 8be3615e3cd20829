#include <snug/embedded/c.hpp>
#include <snug/nn/export/generator/parts.hpp>
#include <snug/nn/export/generator/signal_input.hpp>
#include <snug/nn/export/generator/stages.hpp>
#include <snug/nn/export/generator/text.hpp>

namespace snug {
namespace {

using namespace c_text;

constexpr float full_scale_of_16_bits = 32768;

/// The features of the frame that `frames_as_expected` of nn/export/c/signal_entry.h makes up.
std::vector<int> expected_frame(const FrontEnd& front_end) {
  std::vector<float> samples;
  std::uint32_t state = 1;
  for (int i = 0; i < front_end.frame_length * front_end.channels(); ++i) {
    const auto noise = static_cast<float>(static_cast<int>(next_test_number(state) >> 12) - 2048);
    const Sensor sensor = front_end.is_sound() ? Sensor{} : front_end.sensors[i % front_end.channels()];
    const float scale = front_end.is_sound() ? 1 / full_scale_of_16_bits
                                             : sensor.spread / 2048 * (front_end.bands > 0 ? 32 : 1);
    samples.push_back(sensor.centre + noise * scale);
  }
  const Features features = features_of(front_end, samples);
  return {features.begin(), features.end()};
}

}  // namespace

Index c_front_end_scratch_bytes(const FrontEnd& front_end) {
  return front_end.bands > 0 ? Index{4} * (front_end.frame_length + front_end.bands) : 0;
}

Index c_stream_bytes(const FrontEnd& front_end) {
  constexpr Index position_bytes = 16;
  return position_bytes +
         aligned(Index{front_end.frame_length} * front_end.channels() * (front_end.is_sound() ? 2 : 4) +
                     front_end.window().count(),
                 4);
}

Index c_front_end_constant_bytes(const FrontEnd& front_end) {
  constexpr Index settings_bytes = 36;
  const Index spectrum_floats =
      front_end.bands > 0 ? front_end.frame_length / 2 + 1 + front_end.bands + 2 : 0;
  return settings_bytes + 4 * (2 * front_end.channels() + spectrum_floats) +
         aligned(front_end.frame_bytes(), 4);
}

std::string c_signal_entry(const InputShape& input, const CPlan& plan) {
  const FrontEnd& front_end = input.framing.front_end.value();
  const FrontEndTables tables(front_end, full_scale_of_16_bits);
  std::string text = fmt::format("typedef model_sample sample;\n\n{}\n", embedded::front_end_core_h) +
                     definition("static const float channel_centres[]", tables.centres) +
                     definition("static const float channel_gains[]", tables.gains) +
                     definition("static const uint8_t expected_frame[]", expected_frame(front_end));
  if (front_end.bands > 0)
    text += definition("static const float cosine_table[]", tables.cosines) +
            definition("static const float edge_table[]", tables.band_edges);
  text += fmt::format(
      "static const front_end settings = {{{}, {}, {}, {}, {}, channel_centres, channel_gains, {}}};\n",
      front_end.channels(), front_end.frame_length, front_end.hop, front_end.bands, front_end.frames,
      front_end.bands > 0 ? "cosine_table, edge_table" : "NULL, NULL");
  return text + macro("FRAME_VALUES", front_end.frame_length * front_end.channels()) +
         macro("WINDOW_BYTES", front_end.window().count()) +
         macro("RUNS_PER_ANSWER", input.runs_per_answer()) + macro("HAS_STATES", int{plan.has_states}) +
         macro("FRONT_END_SCRATCH", plan.front_end_scratch_offset) + '\n' + embedded::signal_entry_h;
}

}  // namespace snug
