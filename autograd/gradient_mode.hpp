#pragma once

namespace snug {

/// Switches the recording of operations on this thread on or off while it lives, even inside a `NoGradient`:
/// PyTorch's set_grad_enabled.
class GradientMode {
 public:
  explicit GradientMode(bool records);
  ~GradientMode();
  GradientMode(const GradientMode&) = delete;
  GradientMode& operator=(const GradientMode&) = delete;

 private:
  bool was_off_;
};

}  // namespace snug
