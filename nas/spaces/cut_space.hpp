// The networks inside a pretrained one: its resolution, where it stops, and the channels that each group
// keeps.
#pragma once

#include <snug/nas/space.hpp>
#include <snug/nn/io/json_field.hpp>
#include <snug/nn/pretrained/anatomy.hpp>

namespace snug {

/// Ascending. 0 skips a residual block.
std::vector<int> possible_widths(const ChannelGroup& group);
/// As a cut's description gives it.
std::string width_text(int width);
/// The name of the last layer up to `index` that has weights. A description names its stop by that.
std::string last_filter_name(const Graph& graph, int index);

class CutSpace final : public SearchSpace {
 public:
  /// `source` is what `--from` takes to find the weights of `uncut` again.
  CutSpace(std::string source, Graph uncut, std::vector<int> resolutions);

  /// The reverse of `save_settings`.
  static CutSpace read(const JsonField& file);

  const std::string& source() const { return source_; }
  Cut cut(const Architecture& architecture) const;
  Architecture architecture(const Cut& cut) const;

  Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const override;
  std::string describe(const Architecture& architecture) const override;
  std::vector<int> resolutions() const override { return resolutions_; }
  std::string registered_name() const override { return "cuts"; }
  void save_settings(nlohmann::ordered_json& file) const override;
  Blueprint blueprint(const Architecture& architecture, const NetworkSize& size,
                      const std::optional<InputShape>& input) const override;

 private:
  std::string width_name(int group) const;

  std::string source_;
  Anatomy anatomy_;
  std::vector<int> resolutions_;
  int first_width_ = 0;  // the decision of group 0; the other groups' follow it
};

}  // namespace snug
