#include <cmath>

#include <snug/nas/signal/front_end_costs.hpp>
#include <snug/nn/export/generator/signal_input.hpp>
#include <snug/nn/graph/builder.hpp>

namespace snug {

FrontEndCosts::FrontEndCosts(const InputShape& input) {
  if (!input.framing.front_end) return;
  const FrontEnd& front_end = *input.framing.front_end;
  const double frames = 1.0 * front_end.frames * front_end.channels(), length = front_end.frame_length;
  has_spectrum_ = front_end.bands > 0;
  butterflies_ = has_spectrum_ ? frames * length / 4 * std::log2(length / 2) : 0;
  frame_samples_ = frames * length;
  new_samples_ = static_cast<double>(front_end.samples_in(front_end.frames)) * front_end.channels();
  features_ = static_cast<double>(front_end.window().count());
  // A butterfly has 4. The window has 2 for each sample, and each bin, of which there are half as many,
  // has 8.
  macs = std::llround(4 * butterflies_ + (has_spectrum_ ? 6 : 1) * frame_samples_);
  constant_bytes = c_front_end_constant_bytes(front_end);
  stream_bytes = c_stream_bytes(front_end);
  scratch_bytes = c_front_end_scratch_bytes(front_end);
  example_ram_bytes = 12 + (front_end.is_sound() ? 64 : 4 * front_end.channels());  // counters, and a block
}

// A profile has no scalar loop, so this goes by the time of one vector's multiply-add in a small matrix
// product.
double FrontEndCosts::milliseconds(const Profile& profile) const {
  constexpr int side = 16, channels = 64;
  constexpr double vector_macs_per_instruction = 0.7;
  if (macs == 0) return 0;
  GraphBuilder net;
  net.graph.add_output(net.convolution(net.input({side, side, channels}), "product", channels));
  const KernelProfile& kernels = profile.float32;
  const double product = predict_milliseconds(
      count_work(make_plan(net.graph, kernels.tiling, 1), profile.machine.cache_bytes), kernels.nanoseconds);
  const double vector_macs = 1.0 * side * side * channels * channels / kernels.tiling.lanes;
  return product / vector_macs * vector_macs_per_instruction * instructions(Core::cortex_m7);
}

double FrontEndCosts::instructions(Core core) const {
  const bool has_fpu = core != Core::cortex_m0plus && core != Core::other;
  if (!has_spectrum_)
    return has_fpu ? 38 * new_samples_ + 56 * features_ : 340 * new_samples_ + 1230 * features_;
  return has_fpu ? 24 * butterflies_ + 40 * frame_samples_ + 16 * new_samples_ + 150 * features_
                 : 1060 * butterflies_ + 1110 * frame_samples_ + 50 * new_samples_ + 3900 * features_;
}

std::int64_t FrontEndCosts::code_bytes(Core core) const {
  if (features_ == 0) return 0;
  const bool has_fpu = core != Core::cortex_m0plus && core != Core::other;
  return has_spectrum_ ? has_fpu ? 1450 : 1650 : has_fpu ? 550 : 200;
}

std::optional<Limit> real_time_limit(const InputShape& input, const Device& device) {
  constexpr double instructions_per_second = 7.6e6;  // with room for the error of the estimate
  const std::optional<FrontEnd>& front_end = input.framing.front_end;
  const bool counts = device.is_microcontroller && device.deployment == Deployment::generated_c &&
                      device.board.core != Core::other;
  if (!front_end || front_end->rate == 0 || !counts) return std::nullopt;
  // A window has two answers, and its samples pass the front end once. The costs count them for each answer.
  const char* const name = "instructions a second";
  const double seconds = front_end->frames * front_end->hop / front_end->rate;
  const auto used = [=](const Costs& costs) {
    const double of_front_end = costs.own.contains(name) ? costs.own.at(name) : 0;
    return (2 * costs.instructions.value_or(0) - of_front_end) / seconds;
  };
  const auto of_front_end = [core = device.board.core](const Graph& graph) {
    return FrontEndCosts(graph.task().input).instructions(core);
  };
  return Limit{{name, Unit::count, used, of_front_end}, instructions_per_second};
}

}  // namespace snug
