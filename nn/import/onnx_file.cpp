// Field numbers are those of onnx.proto.
#include <algorithm>
#include <cstring>

#include <protozero/pbf_reader.hpp>

#include <snug/nn/import/external_data.hpp>
#include <snug/nn/import/onnx_file.hpp>
#include <snug/tensor/error.hpp>

namespace snug::onnx {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

constexpr std::int64_t max_size = 1 << 28;  // of a tensor, and of each of its axes
constexpr int oldest_opset = 7;             // before it, broadcasting had other rules

// A field is matched by its number and its wire type together, so one of another type is passed over.
constexpr std::uint32_t whole_field(int number) { return protozero::tag_and_type(number, Wire::varint); }
constexpr std::uint32_t float_field(int number) { return protozero::tag_and_type(number, Wire::fixed32); }
constexpr std::uint32_t bytes_field(int number) {
  return protozero::tag_and_type(number, Wire::length_delimited);
}

// A repeated field comes one value at a time, or packed.
template <class Number>
void append_whole_numbers(pbf_reader& message, std::vector<Number>& numbers) {
  if (message.wire_type() == Wire::varint) return numbers.push_back(static_cast<Number>(message.get_int64()));
  for (const std::int64_t number : message.get_packed_int64()) numbers.push_back(static_cast<Number>(number));
}

void append_floats(pbf_reader& message, std::vector<float>& numbers) {
  if (message.wire_type() == Wire::fixed32) return numbers.push_back(message.get_float());
  for (const float number : message.get_packed_float()) numbers.push_back(number);
}

/// The last message in the field `number`, or an empty one.
pbf_reader child(pbf_reader message, int number) {
  pbf_reader found;
  while (message.next(number, Wire::length_delimited)) found = message.get_message();
  return found;
}

std::string text(pbf_reader message, int number) {
  return message.next(number, Wire::length_delimited) ? message.get_string() : "";
}

std::int64_t whole_number(pbf_reader message, int number) {
  return message.next(number, Wire::varint) ? message.get_int64() : 0;
}

bool is_standard_domain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

/// The fields of a TensorProto. Its values are in one of the last three.
struct StoredTensor {
  std::vector<std::int64_t> sizes;
  int type = 0;
  std::vector<float> values;
  std::string_view raw;
  std::map<std::string, std::string> external;
};

Shape shape_of(const std::vector<std::int64_t>& sizes) {
  Shape shape;
  for (const std::int64_t size : sizes) {
    if (size < 0 || size > max_size || size * shape.count() > max_size)
      fail<InputError>("damaged: a tensor's size is negative or over ", max_size);
    shape.push_back(static_cast<int>(size));
  }
  return shape;
}

template <class Element>
Tensor decode(StoredTensor& stored, ExternalData& external) {
  const Shape shape = shape_of(stored.sizes);
  const std::uint64_t length = static_cast<std::uint64_t>(shape.count()) * sizeof(Element);
  if (stored.external.contains("location")) {
    stored.external.try_emplace("offset", "0");
    stored.raw = external.read(stored.external["location"], stored.external["offset"], length);
  }
  if (stored.raw.empty() ? std::ssize(stored.values) != shape.count() : stored.raw.size() != length)
    fail<InputError>("damaged: a tensor's values do not fill its shape ", shape);
  if (stored.raw.empty()) return {shape, stored.values};
  Tensor tensor = Tensor::uninitialised(shape);
  for (const char* from = stored.raw.data(); float& value : tensor.values()) {
    Element element;
    std::memcpy(&element, std::exchange(from, from + sizeof element), sizeof element);
    value = static_cast<float>(element);
  }
  return tensor;
}

Tensor read_tensor(pbf_reader message, ExternalData& external) {
  StoredTensor stored;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case whole_field(1):
      case bytes_field(1): append_whole_numbers(message, stored.sizes); break;
      case whole_field(2): stored.type = message.get_int32(); break;
      case float_field(4):
      case bytes_field(4): append_floats(message, stored.values); break;
      case whole_field(5):  // int32_data
      case bytes_field(5):
      case whole_field(7):  // int64_data
      case bytes_field(7): append_whole_numbers(message, stored.values); break;
      case bytes_field(9): {
        const protozero::data_view raw = message.get_view();
        stored.raw = {raw.data(), raw.size()};
        break;
      }
      case bytes_field(13): {
        const pbf_reader entry = message.get_message();
        stored.external[text(entry, 1)] = text(entry, 2);
        break;
      }
      default: message.skip();
    }
  }
  switch (stored.type) {
    case float32: return decode<float>(stored, external);
    case int32: return decode<std::int32_t>(stored, external);
    case int64: return decode<std::int64_t>(stored, external);
    case float64: return stored.raw.empty() ? Tensor() : decode<double>(stored, external);
    default: return {};
  }
}

void read_attribute(pbf_reader message, Node& node, ExternalData& external) {
  const std::string name = text(message, 1);
  std::vector<float> numbers;
  bool is_list = true;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case float_field(2): is_list = false; [[fallthrough]];
      case float_field(7):
      case bytes_field(7): append_floats(message, numbers); break;
      case whole_field(3): is_list = false; [[fallthrough]];
      case whole_field(8):
      case bytes_field(8): append_whole_numbers(message, numbers); break;
      case bytes_field(4): node.text_attributes[name] = message.get_string(); return;
      case bytes_field(5): node.attributes[name] = read_tensor(message.get_message(), external); return;
      default: message.skip();
    }
  }
  node.attributes[name] = Tensor(is_list ? shape_of({std::ssize(numbers)}) : Shape{}, numbers);
}

Node read_node(pbf_reader message, ExternalData& external) {
  Node node{.operation = text(message, 4), .name = text(message, 3)};
  if (const std::string domain = text(message, 7); !is_standard_domain(domain))
    node.operation = domain + "." + node.operation;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case bytes_field(1): node.inputs.push_back(message.get_string()); break;
      case bytes_field(2): node.outputs.push_back(message.get_string()); break;
      case bytes_field(5): read_attribute(message.get_message(), node, external); break;
      default: message.skip();
    }
  }
  if (node.outputs.empty()) fail<InputError>("damaged: a node has no output");
  return node;
}

Port read_port(const pbf_reader& message) {
  const pbf_reader tensor_type = child(child(message, 2), 1);
  Port port{.name = text(message, 1), .holds_bytes = whole_number(tensor_type, 1) == uint8};
  for (pbf_reader shape = child(tensor_type, 2); shape.next(1, Wire::length_delimited);) {
    const std::int64_t size = whole_number(shape.get_message(), 1);
    port.sizes.push_back(static_cast<int>(std::clamp<std::int64_t>(size, Port::symbolic, max_size)));
  }
  return port;
}

File read_graph(pbf_reader message, ExternalData& external) {
  File file;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case bytes_field(1): file.nodes.push_back(read_node(message.get_message(), external)); break;
      case bytes_field(5): {
        const pbf_reader tensor = message.get_message();
        file.initialisers[text(tensor, 8)] = read_tensor(tensor, external);
        break;
      }
      case bytes_field(11): file.inputs.push_back(read_port(message.get_message())); break;
      case bytes_field(12): file.outputs.push_back(read_port(message.get_message())); break;
      default: message.skip();
    }
  }
  // Older exporters list the weights as inputs too.
  std::erase_if(file.inputs, [&](const Port& input) { return file.initialisers.contains(input.name); });
  return file;
}

File read_model(const pbf_reader& model, ExternalData& external) {
  File file = read_graph(child(model, 7), external);
  std::int64_t opset = 0;
  for (pbf_reader imports = model; imports.next(8, Wire::length_delimited);) {
    const pbf_reader entry = imports.get_message();
    if (is_standard_domain(text(entry, 1))) opset = whole_number(entry, 2);
  }
  if (file.nodes.empty() || opset == 0)
    fail<InputError>("not an ONNX file, or a damaged one: it has no graph or no opset");
  if (opset < oldest_opset)
    fail<InputError>("its opset is ", opset, "; export it with ", oldest_opset, " or later");
  for (pbf_reader properties = model; properties.next(14, Wire::length_delimited);) {
    const pbf_reader entry = properties.get_message();
    file.metadata[text(entry, 1)] = text(entry, 2);
  }
  return file;
}

}  // namespace

File read_onnx(std::string_view bytes, const std::filesystem::path& folder) {
  ExternalData external(folder);
  try {
    return read_model(pbf_reader(bytes.data(), bytes.size()), external);
  } catch (const protozero::exception&) {
    fail<InputError>("not an ONNX file, or a damaged one");
  }
}

}  // namespace snug::onnx
