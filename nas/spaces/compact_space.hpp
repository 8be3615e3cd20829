#pragma once

#include <snug/nas/objective.hpp>
#include <snug/nas/space.hpp>
#include <snug/nn/graph/compact.hpp>

namespace snug {

/// Every list is in order of rising cost.
struct CompactSpaceSettings {
  struct StageOptions {
    std::vector<int> widths, strides;
  };
  std::vector<int> resolutions, stem_widths, stem_strides;
  std::vector<StageOptions> stages;
  int min_stages = 2, deepest = 6;
  bool residuals = true;
  std::vector<int> expansions{usual_expansion};  // of inverted blocks
  /// With these, there is also the choice of a head, and for each stage those of pooled blocks and of
  /// squeeze-and-excitation.
  std::vector<int> head_widths;
};

/// Resolution, activation, stem and number of stages; for each stage its block, kernel, stride, depth, width
/// and squeeze-and-excitation; and the head.
class CompactSpace final : public SearchSpace {
 public:
  explicit CompactSpace(CompactSpaceSettings settings);

  const CompactSpaceSettings& settings() const { return settings_; }
  CompactNetwork network(const Architecture& architecture) const;

  Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const override;
  /// Separable or pooled 3x3 blocks throughout, and stages of one depth and relative width.
  std::vector<Architecture> plain_architectures() const override;
  std::string describe(const Architecture& architecture) const override {
    return to_string(network(architecture));
  }
  std::vector<int> resolutions() const override { return settings_.resolutions; }

  std::string registered_name() const override { return "compact"; }
  void save_settings(nlohmann::ordered_json& file) const override;
  Blueprint blueprint(const Architecture& architecture, const NetworkSize& size,
                      const std::optional<InputShape>& input) const override;

 private:
  CompactSpaceSettings settings_;
  std::vector<Stage> blocks_;  // the kind and the expansion of each option for a block
};

/// Four stages of one narrow block each, for pictures of this height.
Graph slim_compact_network(const Task& task, int resolution);

/// Those of `possible` that are worth searching within `objective`: the three largest at which a slim network
/// fits. What `objective` leaves open gets its `assumed_limits`.
std::vector<int> resolutions_within(const Objective& objective, const Task& task,
                                    const std::vector<int>& possible);

/// Widths around those at which a typical network just meets the limits.
CompactSpaceSettings compact_space_around(const Objective& objective, const Task& task,
                                          const std::vector<int>& resolutions);

}  // namespace snug
