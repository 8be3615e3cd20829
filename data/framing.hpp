// How a picture of any size and depth becomes a model's input. A model stores the rule that it was trained
// with.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include <snug/data/signal/front_end.hpp>
#include <snug/tensor/window.hpp>

namespace snug {

/// What happens to a picture whose proportions are not the input's.
enum class Frame {
  crop,    // its largest centred part with those proportions is taken
  squash,  // its width and its height are scaled each on its own
  pad,     // it is scaled to fit, and centred on black
};
/// As `--frame` names them, and as model files and exports do.
inline constexpr std::array frame_names{"crop", "squash", "pad"};
inline constexpr std::array resize_rule_names{"centre-crop-area", "squash-area", "pad-area"};

/// The values of a 16-bit picture that become 0 and 255. Those outside are clipped.
struct ValueRange {
  int low = 0, high = 65535;
  bool operator==(const ValueRange&) const = default;
};

struct Framing {
  Frame frame = Frame::crop;
  ValueRange range;
  std::optional<FrontEnd> front_end;  // in place of those two, for sound or a sensor's readings

  const char* resize_rule() const { return resize_rule_names[static_cast<int>(frame)]; }
  /// What messages call one input.
  const char* noun() const { return front_end ? "window" : "picture"; }
  bool operator==(const Framing&) const = default;
};

/// The size of a model's input, with the rule that brings pictures to it. `==` compares the sizes alone.
struct InputShape : MapShape {
  InputShape() = default;
  InputShape(int rows, int columns, int colours) : MapShape{rows, columns, colours} {}
  InputShape(const MapShape& size, const Framing& rule = {}) : MapShape(size), framing(rule) {}

  /// A recurrent network takes a window a few frames at a time, and so runs this often for one answer.
  int runs_per_answer() const {
    return framing.front_end ? static_cast<int>(framing.front_end->window().count() / count()) : 1;
  }

  Framing framing;
};

/// `shape` at this height, with its proportions.
inline MapShape at_resolution(const MapShape& shape, int height) {
  return {height, std::max(1, (shape.width * height + shape.height / 2) / shape.height), shape.channels};
}

}  // namespace snug
