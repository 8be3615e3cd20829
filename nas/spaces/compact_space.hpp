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
};

/// Resolution, stem, activation and number of stages, and for each stage its block, kernel, stride, depth and
/// width. A narrower candidate shares the leading channels of the widest, and a 3x3 kernel the centre of the
/// 5x5.
class CompactSpace final : public SearchSpace {
 public:
  explicit CompactSpace(CompactSpaceSettings settings);

  const CompactSpaceSettings& settings() const { return settings_; }
  CompactNetwork network(const Architecture& architecture) const;

  Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const override;
  std::vector<Graph> envelope(const Task& task) const override;
  /// One kind of block at one depth, widths that grow evenly, Swish, and a last map of 2 to 8 rows.
  std::vector<Architecture> regular_designs(
      const std::function<bool(const Architecture&)>& fits) const override;
  std::string describe(const Architecture& architecture) const override {
    return to_string(network(architecture));
  }
  std::vector<int> resolutions() const override { return settings_.resolutions; }

  std::string registered_name() const override { return "compact"; }
  void save_settings(nlohmann::ordered_json& file) const override;
  Blueprint blueprint(const Architecture& architecture, const NetworkSize& size,
                      const std::optional<InputShape>& input) const override;

 private:
  /// What the stages of a regular design have in common. All but `block` and `depth` are indices of options.
  struct Outline {
    int resolution, stages, stem_stride, stride;
    BlockKind block;
    int depth;
  };
  std::vector<Outline> outlines() const;
  /// The design in which every stage takes its option number `width_level` for the width, or else its last.
  Architecture regular_design(const Outline& outline, int width_level) const;

  CompactSpaceSettings settings_;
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
