// Where a trained picture network can be cut: after which layers, and in which channels and residual blocks.
#pragma once

#include <optional>

#include <snug/nn/graph/graph.hpp>

namespace snug {

/// Channels that can only be removed together: those of a dense layer's output, and of every layer that
/// passes them on one by one, such as a depthwise layer, an activation or a sum.
struct ChannelGroup {
  int first_layer = 0, channels = 0;
  std::vector<int> readers;  // the dense layers that mix them
  /// If they are a residual block's hidden channels: the sum that ends the block. Keeping none skips the
  /// block.
  std::optional<int> residual_sum;
  std::optional<int> enclosing;  // the group whose skipping removes this one too
};

struct Cut {
  int resolution = 0;       // the input's height
  int stop = 0;             // the last layer that is kept
  std::vector<int> widths;  // the channels that each group keeps

  auto operator<=>(const Cut&) const = default;
};

class Anatomy {
 public:
  /// Throws an InputError unless `graph` is a float32 picture network that ends in a linear layer.
  explicit Anatomy(Graph graph);

  const Graph& graph() const { return graph_; }
  const std::vector<ChannelGroup>& groups() const { return groups_; }
  /// The group of a layer's output, unless those channels must all stay.
  std::optional<int> group_of(int layer) const { return group_of_[layer]; }
  /// The layers whose outputs make good features, in order. The last is what the network's own classifier
  /// reads.
  const std::vector<int>& stops() const { return stops_; }
  Cut uncut(int resolution) const;

  struct Backbone {
    Graph graph;               // whose output is a vector of features
    std::vector<int> origins;  // for each layer but a pool at the end, its index in the uncut graph
  };
  /// `input` gives the proportions and the framing.
  Backbone backbone(const Cut& cut, const InputShape& input) const;
  /// That with a linear classifier, which has the name of the uncut network's.
  Graph build(const Cut& cut, const Task& task) const;
  /// The cut from which `build` gives `graph`, if there is one.
  std::optional<Cut> cut_of(const Graph& graph) const;

  /// Whether `cut` has any channels of `group`.
  bool uses(const Cut& cut, int group) const;
  /// The channels that it keeps of a group that it uses. A block cannot be skipped by a cut that stops within
  /// it.
  int width(const Cut& cut, int group) const;

 private:
  void find_groups();
  void find_residual_blocks();
  void find_stops();
  bool skips(const Cut& cut, int group) const;

  Graph graph_;
  std::vector<ChannelGroup> groups_;
  std::vector<std::optional<int>> group_of_;
  std::vector<int> stops_;
};

/// Narrower layers would leave SIMD lanes empty, so widths are multiples of this.
constexpr int channel_step = 4;

}  // namespace snug
