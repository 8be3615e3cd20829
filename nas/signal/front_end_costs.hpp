// What a front end adds to a network's costs. One answer counts as a whole window of new samples, and the
// network's runs on it.
#pragma once

#include <snug/nas/objective.hpp>

namespace snug {

/// All zeros for an input without a front end.
struct FrontEndCosts {
  explicit FrontEndCosts(const InputShape& input);

  std::int64_t macs = 0;
  std::int64_t constant_bytes = 0, stream_bytes = 0, scratch_bytes = 0;

  /// In snug's runtime, on a machine with a latency model.
  std::int64_t host_ram_bytes() const { return constant_bytes + 2 * stream_bytes + scratch_bytes; }
  double milliseconds(const Profile& profile) const;

  /// In the example firmware, from counts under QEMU.
  double instructions(Core core) const;
  std::int64_t code_bytes(Core core) const;
  std::int64_t example_ram_bytes = 0;

 private:
  bool has_spectrum_ = false;
  double butterflies_ = 0, frame_samples_ = 0, new_samples_ = 0, features_ = 0;
};

/// Keeps a stream within a tenth of an 80 MHz core: 8M instructions for each second. Nothing unless `device`
/// counts instructions and `input` has a known rate.
std::optional<Limit> real_time_limit(const InputShape& input, const Device& device);

}  // namespace snug
