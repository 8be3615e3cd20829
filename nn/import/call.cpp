#include <algorithm>
#include <cmath>

#include <snug/nn/import/call.hpp>

namespace snug::onnx {

bool Value::has_channels_on(int axis) const {
  axis = shape.require_axis("axis", axis);
  if (is_vector()) return axis > 0 && shape[axis] == map.channels;
  return shape.rank() == 4 && axis == (channels_last ? 3 : 1);
}

Shape Value::per_channel_shape() const {
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) result.push_back(has_channels_on(axis) ? map.channels : 1);
  return result;
}

Tensor Value::in_layer_order(const Tensor& rows) const {
  if (flattened_from == MapShape{}) return rows.contiguous();
  return rows.reshape({rows.size(0), flattened_from.channels, flattened_from.pixels()})
      .transpose(1, 2)
      .reshape(rows.shape());
}

const Tensor& Call::constant(int input) const {
  require(is_constant(input), "its input ", input, " must be a constant");
  const auto& tensor = std::get<Tensor>(inputs[input]);
  require(static_cast<bool>(tensor), "its input ", input, " is not float32; export the network in float32");
  require_values_or_list(tensor.shape());
  return tensor;
}

const Value& Call::any_value(int input) const {
  require(has(input) && !is_constant(input), "its input ", input, " must depend on the picture");
  return std::get<Value>(inputs[input]);
}

const Value& Call::padded_value(int input) const {
  require(!any_value(input).after_softmax, "it follows a softmax, which snug has only at the end");
  return any_value(input);
}

const Value& Call::value(int input) const {
  require(padded_value(input).pads == Pads{},
          "it follows a Pad or a Slice, which snug has only before a convolution or a pool");
  return any_value(input);
}

std::optional<Tensor> Call::setting(const char* name, int input) const {
  if (has(input)) return constant(input);
  const auto found = node.attributes.find(name);
  if (found == node.attributes.end()) return std::nullopt;
  require(static_cast<bool>(found->second), "its '", name, "' is not float32");
  return found->second;
}

float Call::real(const char* name, float otherwise, int input) const {
  const std::optional<Tensor> given = setting(name, input);
  return given ? given->item() : otherwise;
}

int Call::number(const char* name, int otherwise) const {
  const Numbers given = numbers(name, {otherwise});
  require(given.size() == 1, "its '", name, "' must be one number");
  return given[0];
}

Numbers Call::numbers(const char* name, const Numbers& otherwise, int input) const {
  const std::optional<Tensor> given = setting(name, input);
  return given ? whole_numbers(*given) : otherwise;
}

std::string Call::text(const char* name, const char* otherwise) const {
  const auto found = node.text_attributes.find(name);
  return found == node.text_attributes.end() ? otherwise : found->second;
}

Numbers whole_numbers(const Tensor& tensor) {
  constexpr float largest = 1 << 30;
  Numbers numbers;
  for (const Tensor dense = tensor.contiguous(); const float value : dense.values()) {
    require(value == std::trunc(value), "expected a whole number, got ", value);
    numbers.push_back(static_cast<int>(std::clamp(value, -largest, largest)));
  }
  return numbers;
}

Shape shape_from(const Numbers& sizes) {
  Shape shape;
  for (const int size : sizes) shape.push_back(size);
  return shape;
}

void require_values_or_list(const Shape& shape) {
  require(shape.count() > 0 || shape.rank() == 1, "a tensor of shape ", shape, " is empty");
}

Numbers from_front(Numbers axes, int rank) {
  for (int& axis : axes) {
    require(axis >= -rank && axis < rank, "there is no axis ", axis, " among ", rank);
    if (axis < 0) axis += rank;
  }
  return axes;
}

}  // namespace snug::onnx
