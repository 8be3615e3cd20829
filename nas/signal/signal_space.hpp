#pragma once

#include <snug/nas/spaces/registry.hpp>
#include <snug/nn/models/signal_network.hpp>

namespace snug {

/// The options of each decision, in order of rising cost.
struct SignalSpaceSettings {
  std::vector<FrontEnd> front_ends;
  std::vector<SignalFamily> families;
  std::vector<int> widths;
  std::pair<int, int> nodes{1, 4};  // the fewest and most of a highway cell, with node 0
};

/// The front end, and the family of network after it. A convolutional one has its widths, depths and kernel,
/// and a highway cell its wiring, as in recurrent_space.hpp.
class SignalSpace final : public SearchSpace {
 public:
  explicit SignalSpace(SignalSpaceSettings settings);

  SignalNetwork network(const Architecture& architecture) const;

  /// The front end takes the sensors of `task`, with their calibration.
  Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const override;
  std::vector<Architecture> plain_architectures() const override;
  std::string describe(const Architecture& architecture) const override {
    return to_string(network(architecture));
  }

  std::string registered_name() const override { return "signal"; }
  void save_settings(nlohmann::ordered_json& file) const override;
  Blueprint blueprint(const Architecture& architecture, const NetworkSize& size,
                      const std::optional<InputShape>& input) const override;

 private:
  HighwayCell cell(const Architecture& architecture) const;

  SignalSpaceSettings settings_;
};

SpaceKind signal_space_kind();

}  // namespace snug
