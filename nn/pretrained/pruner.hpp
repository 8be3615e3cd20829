// Structured pruning of a trained network, by what it does with a user's pictures. No label is looked at.
#pragma once

#include <map>

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/pretrained/anatomy.hpp>
#include <snug/nn/pretrained/channel_ranking.hpp>

namespace snug {

class Pruner {
 public:
  /// Runs `source` on some of `pictures`, and ranks the channels of each group. The pictures must outlive
  /// this.
  Pruner(const Model& source, const Subset& pictures);

  const Anatomy& anatomy() const { return anatomy_; }
  /// What is left of the network after `cut`, up to its features. Each group keeps its most useful channels,
  /// and the layers that read it are refitted to make up for the others.
  Model backbone(const Cut& cut) const;

  /// For each group, the squared error in the network's outputs, relative to their variance, if that group
  /// alone is cut to each width from 0 to all of its channels. It is measured at half and at none, and
  /// follows the ranking elsewhere.
  using Harms = std::vector<std::vector<float>>;
  Harms estimate_harms() const;

 private:
  /// A dense layer that reads a group. Its channels are in the order of their rank.
  struct Reader {
    ChannelReader linear;  // with a row for each output and tap
    Tensor mean, factor;   // of its input: [channels, 1], and the covariance's inverse Cholesky factor
  };

  void rank(int group);
  std::vector<int> kept_channels(const Cut& cut, int layer) const;
  /// Gives `weights` the tensors of layer `index` for its input's first `kept` channels.
  void refit(int index, int kept, NamedTensors& weights) const;

  Model source_;
  Anatomy anatomy_;
  Subset pictures_;
  std::map<int, Reader> readers_;  // by layer
  std::vector<ChannelRanking> rankings_;
};

}  // namespace snug
