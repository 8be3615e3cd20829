#include <snug/autograd/maps/small_maps.hpp>
#include <snug/autograd/maps/small_work.hpp>
#include <snug/tensor/gemm/packed_matrix.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

/// A map as a matrix: a row for each channel, which holds its planes one after another.
struct Rows {
  explicit Rows(const FeatureMap& map)
      : groups(map.batch()),
        pixels(map.shape().pixels()),
        length(groups.count * pixels * groups.lanes),
        unpooled{Window{}.over(map.shape())} {}

  float* plane(const Tensor& matrix, int row, int group) const {
    return matrix.data() + Index{row} * length + Index{group} * pixels * groups.lanes;
  }

  /// Calls `body(row, group)` for each plane of `count` rows.
  template <class Body>
  void for_each_plane(int count, const Body& body) const {
    parallel_for(threads(), [&](int thread) {
      for (int row = count * thread / threads(); row < count * (thread + 1) / threads(); ++row) {
        for (int group = 0; group < groups.count; ++group) body(row, groups[group]);
      }
    });
  }

  Groups groups;
  int pixels, length;
  kernels::Term unpooled;
};

}  // namespace

bool suits_small_maps(const MapShape& output, int inputs) {
  return output.pixels() <= 4 && output.channels * inputs >= 8192;
}

FeatureMap mix_small_maps(const FeatureMap& input, const Variable& weights, const Epilogue& epilogue) {
  const Rows rows(input);
  const int inputs = input.shape().channels, outputs = weights.size(0);
  const MapShape shape{input.shape().height, input.shape().width, outputs};
  const SmallWork small(input.batch(), shape, inputs);
  const Tensor w = weights.value().reshape({outputs, inputs}),
               x = Tensor::uninitialised({inputs, rows.length});
  const std::vector<kernels::Channel> channels = input.channels();
  rows.for_each_plane(inputs, [&](int c, kernels::Group group) {
    rows.groups.isa->add_term(rows.unpooled, channels[c], group, rows.plane(x, c, group.index), false);
  });

  MapOutput output(input.batch(), shape, epilogue, rows.groups.count);
  const LaneMap& y = output.map();
  parallel_for(threads(), [&](int thread) {
    const int first = outputs * thread / threads(), end = outputs * (thread + 1) / threads();
    isa().product({.rows = end - first,
                   .columns = rows.length,
                   .depth = inputs,
                   .a = w.data() + Index{first} * inputs,
                   .a_row = inputs,
                   .a_step = 1,
                   .b = x.data(),
                   .b_row = rows.length,
                   .c = y.plane(first),
                   .c_row = y.channel_stride()});
    for (int group = 0; group < rows.groups.count && output.moments(group); ++group) {
      for (int o = first; o < end; ++o)
        rows.groups.isa->add_moments(y.plane(o, group), rows.pixels, rows.groups[group].live_lanes,
                                     output.moments(group)[o]);
    }
  });

  Nodes nodes = input.nodes();
  nodes.push_back(weights.node());
  return output.finish(std::move(nodes), [=, source = input.for_linear_backward(),
                                          to_weights = weights.sink()](
                                             std::span<const kernels::Upstream> upstream, const LaneMap*) {
    const SmallWork still_small(source.batch(), shape, inputs);
    const Tensor dy = Tensor::uninitialised({outputs, rows.length});
    rows.for_each_plane(outputs, [&](int o, kernels::Group group) {
      rows.groups.isa->add_term_backward(rows.unpooled, {.gradient = rows.plane(dy, o, 0)}, group,
                                         upstream[o]);
    });
    if (to_weights)
      to_weights.add(PackedMatrix(x.transpose(), Precision::fp32).multiply(dy).reshape(to_weights.shape));
    // Transposed, so that the weights are read along their rows, and need no packing.
    const Tensor dx = PackedMatrix(w, Precision::fp32, 1).multiply(dy.transpose()).transpose().clone();
    const MapGradient gradient(source);
    rows.for_each_plane(inputs, [&](int c, kernels::Group group) {
      if (const kernels::Channel& channel = gradient.channels()[c]; channel.gradient)
        rows.groups.isa->add_term_backward(rows.unpooled, channel, group, {rows.plane(dx, c, 0), nullptr, 1});
    });
  });
}

}  // namespace snug
