// A node of an ONNX graph, with what is known about its inputs.
#pragma once

#include <optional>
#include <variant>

#include <snug/nn/import/onnx_file.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/window.hpp>

namespace snug::onnx {

/// Pixels of zeros at the top, the left, the bottom and the right. A negative number crops.
using Pads = std::array<int, 4>;

/// A tensor that depends on the picture: the output of one of snug's layers, as the ONNX graph sees it. snug
/// has one layout, so a transpose or a reshape changes only this view.
struct Value {
  int layer = 0;
  MapShape map;                // the layer's shape
  Shape shape;                 // in the ONNX graph, with the batch first and without `pads`
  bool channels_last = false;  // NHWC, as in Keras, and not NCHW
  /// The map that this vector was, if the ONNX graph flattened it channel by channel and snug pixel by pixel.
  MapShape flattened_from;
  Pads pads{};  // that the next convolution or pool takes over
  bool after_softmax = false;

  bool is_vector() const { return map.pixels() == 1; }
  bool has_channels_on(int axis) const;
  /// Of a constant that has one number for each channel.
  Shape per_channel_shape() const;
  /// `rows` is [rows, channels]. Returns it with the channels in snug's order.
  Tensor in_layer_order(const Tensor& rows) const;
};

/// An optional input that is left out is neither a constant nor a value.
using Operand = std::variant<std::monostate, Tensor, Value>;
using Numbers = std::vector<int>;

/// Says what snug cannot do with a node. The importer adds the node's name.
template <class... Parts>
void require(bool holds, const Parts&... cause) {
  if (!holds) fail<InputError>(cause...);
}

/// Every accessor throws an InputError if the input or attribute is not of the kind that is asked for.
struct Call {
  const Node& node;
  std::vector<Operand> inputs;

  int size() const { return static_cast<int>(inputs.size()); }
  bool has(int input) const { return input < size() && !holds_alternative<std::monostate>(inputs[input]); }
  bool is_constant(int input) const { return input < size() && holds_alternative<Tensor>(inputs[input]); }

  const Tensor& constant(int input) const;
  /// Refuses a value that is padded or has been through a softmax.
  const Value& value(int input) const;
  /// Refuses only the latter.
  const Value& padded_value(int input) const;
  const Value& any_value(int input) const;

  static constexpr int no_input = 1 << 30;
  /// An attribute, or the constant input that later opsets made of it.
  std::optional<Tensor> setting(const char* name, int input = no_input) const;
  float real(const char* name, float otherwise, int input = no_input) const;
  int number(const char* name, int otherwise) const;
  Numbers numbers(const char* name, const Numbers& otherwise = {}, int input = no_input) const;
  std::string text(const char* name, const char* otherwise) const;
};

/// Those beyond 2^30, such as the "to the end" of a Slice, become 2^30.
Numbers whole_numbers(const Tensor& tensor);
Shape shape_from(const Numbers& sizes);
/// An empty tensor with more axes could have any size along them, and take any time to walk.
void require_values_or_list(const Shape& shape);
/// `axes` of a tensor of this rank, each counted from the front.
Numbers from_front(Numbers axes, int rank);

}  // namespace snug::onnx
