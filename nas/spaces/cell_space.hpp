#pragma once

#include <algorithm>

#include <snug/nas/space.hpp>

namespace snug {

struct CellSpaceSettings {
  int min_blocks = 1, max_blocks = 7;
  CellSize proxy{2, 6};  // searched at
  CellSize size{6, 36};  // costed and trained at
};

inline CellSize usual_proxy(const CellSize& size) {
  return {std::min(size.repeats, 2), std::min(size.filters, 6)};
}

/// The convolutional space of Cassimon et al.: first how many blocks the normal and the reduction cell have,
/// then for each block two inputs and two of six operations.
class CellSpace final : public SearchSpace {
 public:
  explicit CellSpace(const CellSpaceSettings& settings);

  const CellSpaceSettings& settings() const { return settings_; }
  Genotype genotype(const Architecture& architecture) const;
  Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const override;
  std::string describe(const Architecture& architecture) const override;
  std::string describe_size(const Architecture& architecture) const override;
  Baseline baseline(const Graph& winner, const Task& task) const override;

  std::string registered_name() const override { return "cells"; }
  void save_settings(nlohmann::ordered_json& file) const override;
  Blueprint blueprint(const Architecture& architecture, const NetworkSize& size,
                      const std::optional<InputShape>& input) const override;

 private:
  CellSpaceSettings settings_;
};

}  // namespace snug
