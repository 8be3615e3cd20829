// Convolutions, linear layers and pools, and the padding before them.
#include <algorithm>

#include <snug/nn/import/operations.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug::onnx {
namespace {

constexpr int max_pad = 4096;

Extent extent(const Call& call, const char* name, const Extent& otherwise = {}) {
  const Numbers sizes = call.numbers(name, {otherwise.rows, otherwise.columns});
  require(sizes.size() == 2, "snug's windows have two dimensions");
  return {sizes[0], sizes[1]};
}

Pads checked_pads(const Numbers& pads) {
  require(pads.size() == 4 && std::ranges::min(pads) >= 0 && std::ranges::max(pads) <= max_pad,
          "its padding must be 0 to ", max_pad, " on each of four sides");
  return {pads[0], pads[1], pads[2], pads[3]};
}

/// Of a convolution or a pool.
const Value& window_input(const Call& call) {
  const Value& x = call.padded_value(0);
  require(x.shape.rank() == 4 && x.has_channels_on(1) && x.flattened_from == MapShape{}, "its input ",
          x.shape, " must be an NCHW map");
  return x;
}

Value window_output(const Value& x, int layer, const NetworkBuilder& net) {
  Value y = net.view({}, layer);
  y.shape = {x.shape[0], y.map.channels, y.map.height, y.map.width};
  return y;
}

/// The node's own padding, where `same` is its window under TensorFlow's rule.
Pads own_pads(const Call& call, const kernels::Geometry& same) {
  const std::string rule = call.text("auto_pad", "NOTSET");
  if (!rule.starts_with("SAME")) return checked_pads(call.numbers("pads", Numbers(4)));
  require(call.padded_value(0).pads == Pads{}, "snug cannot pad twice, with a Pad and with auto_pad");
  const auto after = [](const kernels::Axis& axis) {
    return std::max(0, span(axis, axis.out) - axis.in) - axis.pad;
  };
  if (rule == "SAME_UPPER") return {same.rows.pad, same.columns.pad, after(same.rows), after(same.columns)};
  return {after(same.rows), after(same.columns), same.rows.pad, same.columns.pad};
}

/// `axis` with this padding, and the number of outputs that ONNX gives it.
kernels::Axis padded(kernels::Axis axis, int before, int after, bool ceil_mode) {
  const int room = axis.in + before + after - span(axis, 1);
  require(room >= 0, "its window is larger than its input");
  axis.pad = before;
  axis.out = (room + (ceil_mode ? axis.stride - 1 : 0)) / axis.stride + 1;
  if (ceil_mode && (axis.out - 1) * axis.stride >= axis.in + before) --axis.out;  // it would see only padding
  return axis;
}

bool falls_alike(const kernels::Axis& a, const kernels::Axis& b) { return a.pad == b.pad && a.out == b.out; }

struct Placement {
  Window window;
  bool has_own_pads, overhangs;  // the latter: `ceil_mode` takes the last window past the padding
};

/// ONNX pads each side by any number of pixels, and snug by one of four rules. This finds a rule that puts
/// the window in the same places.
Placement place_window(const Call& call, const Extent& size) {
  const Value& x = window_input(call);
  const Extent dilation = extent(call, "dilations");
  require(dilation.rows == dilation.columns, "snug dilates rows and columns alike");
  Window window{.size = size, .stride = extent(call, "strides"), .dilation = dilation.rows};
  const kernels::Geometry same = window.over(x.map);
  const Pads own = own_pads(call, same);
  require(own == Pads{} || std::ranges::min(x.pads) >= 0, "snug cannot pad a cropped map");
  const int top = own[0] + x.pads[0], left = own[1] + x.pads[1], bottom = own[2] + x.pads[2],
            right = own[3] + x.pads[3];
  const bool ceil_mode = call.number("ceil_mode", 0) != 0;
  const kernels::Axis rows = padded(same.rows, top, bottom, ceil_mode),
                      columns = padded(same.columns, left, right, ceil_mode);
  const bool overhangs =
      span(rows, rows.out) > top + rows.in + bottom || span(columns, columns.out) > left + columns.in + right;

  for (const Padding padding : {Padding::same, Padding::valid, Padding::symmetric, Padding::shifted}) {
    window.padding = padding;
    window.border = padding == Padding::symmetric ? Extent{top, left} : Extent{0, 0};
    try {
      if (const kernels::Geometry geometry = window.over(x.map);
          falls_alike(geometry.rows, rows) && falls_alike(geometry.columns, columns))
        return {window, own != Pads{}, overhangs};
    } catch (const std::invalid_argument&) {
      continue;  // under this rule the window does not fit
    }
  }
  fail<InputError>("snug pads alike on opposite sides, or as TensorFlow's SAME; this has ", top, " above, ",
                   bottom, " below, ", left, " on the left and ", right, " on the right",
                   ceil_mode ? ", with ceil_mode" : "");
}

Value convolution(const Call& call, NetworkBuilder& net) {
  const Value& x = window_input(call);
  const Tensor& weights = call.constant(1);  // [outputs, inputs of a group, rows, columns]
  require(weights.shape().rank() == 4, "snug's windows have two dimensions");
  const int outputs = weights.size(0), groups = call.number("group", 1);
  require(groups == 1 || (groups == x.map.channels && groups == outputs),
          "snug lacks grouped convolutions, except depthwise ones; this has ", groups, " groups from ",
          x.map.channels, " channels to ", outputs);
  Layer layer{.kind = groups == 1 ? LayerKind::convolution : LayerKind::depthwise,
              .inputs = {x.layer},
              .shape = {1, 1, outputs},
              .window = place_window(call, {weights.size(2), weights.size(3)}).window,
              .bias = call.has(2)};
  if (groups == 1 && x.is_vector() && layer.window.taps() == 1 && layer.window.padding == Padding::same) {
    layer.kind = LayerKind::linear;
    layer.window = {};
  } else if (weights.count() == 1 && layer.window == Window{}) {
    layer.kind = LayerKind::depthwise;  // it scales a grey picture, and `tidy` can fold that
  }
  return window_output(x, net.append(layer, {weights, layer.bias ? call.constant(2) : Tensor()}), net);
}

/// Gemm, and MatMul, which has none of its attributes and no bias.
Value linear(const Call& call, NetworkBuilder& net) {
  const Value& x = call.value(0);
  require(x.is_vector() && x.has_channels_on(-1) && call.number("transA", 0) == 0 && call.is_constant(1) &&
              call.constant(1).shape().rank() == 2,
          "snug multiplies only a vector by a constant matrix");
  const Tensor weights = call.number("transB", 0) != 0 ? call.constant(1) : call.constant(1).transpose();
  require(weights.size(1) == x.map.channels, "its weights take ", weights.size(1), " inputs, but get ",
          x.map.channels);
  const int outputs = weights.size(0);
  const Tensor bias = call.has(2) ? call.constant(2) * call.real("beta", 1) : Tensor::zeros({});
  Value y = net.view(
      {}, net.append({.kind = LayerKind::linear, .inputs = {x.layer}, .shape = {1, 1, outputs}, .bias = true},
                     {x.in_layer_order(weights) * call.real("alpha", 1), bias.broadcast_to({1, outputs})}));
  y.shape = x.shape.with(-1, outputs);
  return y;
}

Value max_pool(const Call& call, NetworkBuilder& net) {
  const Value& x = window_input(call);
  // snug's pool passes over its padding. Zeros have no more effect only where nothing is below them.
  const Activation before = net.network().graph[x.layer].activation;
  require(x.pads == Pads{} || traits_of(before).only_clips,
          "snug pads a max pool with zeros only after a ReLU");
  const Window window = place_window(call, extent(call, "kernel_shape")).window;
  return window_output(x, net.append({.kind = LayerKind::max_pool, .inputs = {x.layer}, .window = window}),
                       net);
}

Value global_average(const Call& call, NetworkBuilder& net) {
  const Value& x = window_input(call);
  return window_output(x, net.append({.kind = LayerKind::global_average, .inputs = {call.value(0).layer}}),
                       net);
}

Value average_pool(const Call& call, NetworkBuilder& net) {
  const Value& x = window_input(call);
  const Extent size = extent(call, "kernel_shape");
  if (size == Extent{x.map.height, x.map.width} && x.pads == Pads{} &&
      call.numbers("pads", Numbers(4)) == Numbers(4) && !call.text("auto_pad", "").starts_with("SAME") &&
      extent(call, "dilations") == Extent{})
    return global_average(call, net);
  const auto [window, has_own_pads, overhangs] = place_window(call, size);
  const bool counts_own_pads = call.number("count_include_pad", 0) != 0;
  if (x.pads == Pads{} && !(has_own_pads && counts_own_pads))
    return window_output(
        x, net.append({.kind = LayerKind::average_pool, .inputs = {x.layer}, .window = window}), net);
  // An average that counts its padding, as PyTorch's does by default, is a depthwise layer of equal weights.
  require(!overhangs && (counts_own_pads || !has_own_pads),
          "snug's average counts all of its padding or none");
  const Tensor weights = Tensor::full({}, 1.0F / static_cast<float>(window.taps()))
                             .broadcast_to({x.map.channels, window.taps()});
  return window_output(
      x, net.append({.kind = LayerKind::depthwise, .inputs = {x.layer}, .window = window}, {weights}), net);
}

Value reduce_mean(const Call& call, NetworkBuilder& net) {
  const Value& x = call.value(0);
  Numbers axes = from_front(call.numbers("axes", {}, 1), x.shape.rank());
  std::ranges::sort(axes);
  require(x.shape.rank() == 4 && ((axes == Numbers{2, 3} && x.has_channels_on(1)) ||
                                  (axes == Numbers{1, 2} && x.has_channels_on(3))),
          "snug takes a mean only over the height and the width together");
  Value y = net.view(x, net.append({.kind = LayerKind::global_average, .inputs = {x.layer}}));
  y.shape = call.number("keepdims", 1) != 0 ? x.shape.with(axes[0], 1).with(axes[1], 1)
                                            : Shape{x.shape[0], y.map.channels};
  return y;
}

Value pad(const Call& call, NetworkBuilder& /*net*/) {
  Value x = call.value(0);
  require(call.text("mode", "constant") == "constant" && call.real("value", 0, 2) == 0,
          "snug pads only with zeros");
  const Numbers axes = from_front(call.numbers("axes", {0, 1, 2, 3}, 3), 4),
                given = call.numbers("pads", {}, 1);
  require(x.shape.rank() == 4 && given.size() == 2 * axes.size(), "snug pads only maps");
  Numbers before(4), after(4);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = given[i];
    after[axes[i]] = given[axes.size() + i];
  }
  const int channel_axis = x.has_channels_on(1) ? 1 : 3, row_axis = channel_axis == 1 ? 2 : 1;
  for (const int axis : {0, channel_axis})
    require(before[axis] == 0 && after[axis] == 0, "snug pads only the height and the width");
  x.pads = checked_pads({before[row_axis], before[row_axis + 1], after[row_axis], after[row_axis + 1]});
  return x;
}

/// `x[:, :, 1:, 1:]`, as before the shifted convolution of a factorised reduction.
Value crop(const Call& call, NetworkBuilder& /*net*/) {
  constexpr int row_axis = 2;
  Value x = window_input(call);
  for (const auto [axis, start, end, step] : slice_ranges(call, x.shape.rank())) {
    const int side = axis - row_axis, size = x.shape[axis] + (side < 0 ? 0 : x.pads[side] + x.pads[side + 2]);
    require(step == 1 && end >= size && start >= 0 && start < size && (side >= 0 || start == 0),
            "snug slices only the first rows and columns off a map");
    if (side >= 0) x.pads[side] -= start;
  }
  return x;
}

}  // namespace

Translations window_operations() {
  return {{"AveragePool", average_pool},
          {"Conv", convolution},
          {"Gemm", linear},
          {"GlobalAveragePool", global_average},
          {"MatMul", linear},
          {"MaxPool", max_pool},
          {"Pad", pad},
          {"ReduceMean", reduce_mean},
          {"Slice", crop}};
}

}  // namespace snug::onnx
