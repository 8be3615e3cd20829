#include <algorithm>
#include <map>

#include <flatbuffers/flatbuffers.h>

#include <snug/nn/export/tflite_file.hpp>

namespace snug {
namespace {

using Object = flatbuffers::Offset<void>;

/// Tables as lists of fields by number. What a table points to has to be written before it.
class Writer : public flatbuffers::FlatBufferBuilder {
 public:
  using Objects = std::initializer_list<std::pair<int, Object>>;
  using Numbers = std::vector<std::pair<int, TfLiteOption>>;

  Object table(Objects objects, const Numbers& numbers = {}) {
    const auto field = [](int number) { return static_cast<flatbuffers::voffset_t>(4 + 2 * number); };
    const flatbuffers::uoffset_t start = StartTable();
    for (const auto& [number, object] : objects) AddOffset(field(number), object);
    for (const auto& [number, option] : numbers) {
      if (option.width == TfLiteOption::word) AddElement(field(number), std::int32_t{option.value});
      if (option.width == TfLiteOption::byte)
        AddElement(field(number), static_cast<std::int8_t>(option.value));
    }
    return {EndTable(start)};
  }

  template <class Item>
  Object list(const std::vector<Item>& items) {
    return CreateVector(items).Union();
  }
  Object text(const std::string& string) { return CreateString(string).Union(); }

  Object buffer(const std::string& data) {
    if (data.empty()) return table({});
    ForceVectorAlignment(data.size(), 1, 16);
    return table(
        {{0, CreateVector(reinterpret_cast<const std::uint8_t*>(data.data()), data.size()).Union()}});
  }
};

}  // namespace

std::int64_t TfLiteTensor::bytes() const {
  std::int64_t total = type == TfLiteType::int8 || type == TfLiteType::uint8 ? 1 : 4;
  for (const int size : shape) total *= size;
  return total;
}

int TfLiteFile::add(TfLiteTensor tensor) {
  tensors_.push_back(std::move(tensor));
  return static_cast<int>(tensors_.size()) - 1;
}

int TfLiteFile::apply(const TfLiteOperation& operation, std::vector<int> inputs, TfLiteTensor output,
                      std::vector<TfLiteOption> options) {
  calls_.push_back({operation, std::move(inputs), add(std::move(output)), std::move(options)});
  return calls_.back().output;
}

int TfLiteFile::version_for(const TfLiteCall& call) const {
  if (tensors_[call.inputs[0]].type != TfLiteType::float32) return call.operation.int8_version;
  return call.is(tflite_op::depthwise) && call.is_dilated() ? 2 : 1;
}

std::string TfLiteFile::serialise(int output, const std::string& metadata) const {
  constexpr int input = 0;
  Writer out;
  std::vector<Object> buffers{out.buffer(""), out.buffer(metadata)}, tensors, calls, codes;
  for (const TfLiteTensor& tensor : tensors_) {
    if (tensor.constant) buffers.push_back(out.buffer(tensor.data));
    Object quantisation;
    if (!tensor.scales.empty()) {
      quantisation = out.table({{2, out.list(tensor.scales)},
                                {3, out.list(std::vector<std::int64_t>(tensor.scales.size(), tensor.zero))}},
                               {{6, word(tensor.channel_axis)}});
    }
    tensors.push_back(out.table(
        {{0, out.list(tensor.shape)},
         {3, out.text(tensor.name.empty() ? std::to_string(&tensor - tensors_.data()) : tensor.name)},
         {4, quantisation}},
        {{2, word(tensor.constant ? buffers.size() - 1 : 0)}, {1, byte(static_cast<int>(tensor.type))}}));
  }
  std::map<int, int> versions;  // by operation code: the newest that any call needs
  for (const TfLiteCall& call : calls_)
    versions[call.operation.code] = std::max(versions[call.operation.code], version_for(call));
  for (const auto& [code, version] : versions)
    codes.push_back(out.table({}, {{2, word(version)}, {3, word(code)}, {0, byte(code)}}));
  for (const TfLiteCall& call : calls_) {
    const auto code_index = std::distance(versions.begin(), versions.find(call.operation.code));
    Writer::Numbers fields;
    for (const TfLiteOption& option : call.options) fields.emplace_back(fields.size(), option);
    const int kind = call.operation.options;
    calls.push_back(out.table({{1, out.list(call.inputs)},
                               {2, out.list(std::vector{call.output})},
                               {4, kind == 0 ? Object() : out.table({}, fields)}},
                              {{0, word(code_index)}, {3, byte(kind)}}));
  }
  const Object graph = out.table({{0, out.list(tensors)},
                                  {1, out.list(std::vector{input})},
                                  {2, out.list(std::vector{output})},
                                  {3, out.list(calls)}});
  const Object note = out.table({{0, out.text("snug")}}, {{1, word(1)}});
  // The SignatureDef, through which LiteRT's get_signature_runner() finds the input and the output by name.
  const auto port = [&](const char* name, int tensor) {
    return out.list(std::vector{out.table({{0, out.text(name)}}, {{1, word(tensor)}})});
  };
  const Object signature =
      out.table({{0, port("pixels", input)},
                 {1, port(tensors_[output].name.empty() ? "logits" : tensors_[output].name.c_str(), output)},
                 {2, out.text("serving_default")}});
  out.Finish(out.table({{1, out.list(codes)},
                        {2, out.list(std::vector{graph})},
                        {3, out.text("snug")},
                        {4, out.list(buffers)},
                        {6, out.list(std::vector{note})},
                        {7, out.list(std::vector{signature})}},
                       {{0, word(3)}}),
             "TFL3");
  return {reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()};
}

// In a flatbuffer a table is a word and its fields, a list is a word and its items, and each is padded to
// whole words. Tables with the same fields share one description of them, their vtable.
std::int64_t TfLiteFile::max_bytes(std::int64_t metadata_bytes) const {
  constexpr std::int64_t word_bytes = 4, alignment = 16;
  constexpr std::int64_t fixed_bytes = 640;     // the root, the graph, the signature and the common vtables
  constexpr std::int64_t operation_bytes = 60;  // its code, and the vtables of its options
  const auto table = [](std::int64_t fields) { return word_bytes * (1 + fields); };
  const auto list = [](std::int64_t bytes) { return word_bytes + bytes; };
  const auto buffer = [&](std::int64_t bytes) { return word_bytes + table(1) + list(bytes + alignment); };

  const std::int64_t name_bytes = tensors_.size() <= 1000 ? 4 : 8;  // its index, and a closing zero
  std::int64_t total = fixed_bytes + buffer(metadata_bytes);
  for (const TfLiteTensor& tensor : tensors_) {
    const std::int64_t scales = std::ssize(tensor.scales);
    total += word_bytes + table(scales > 0 ? 5 : 4) + list(word_bytes * std::ssize(tensor.shape)) +
             list(name_bytes);
    if (scales > 0)
      total += table(3) + list(4 * scales) + list(8 * scales + word_bytes);  // int64 zero points
    if (tensor.constant) total += buffer(tensor.bytes());
  }
  std::set<int> codes;
  for (const TfLiteCall& call : calls_) {
    total += word_bytes + table(5) + list(word_bytes * std::ssize(call.inputs)) + list(word_bytes) +
             table(std::ssize(call.options));
    if (codes.insert(call.operation.code).second) total += operation_bytes;
  }
  return total;
}

}  // namespace snug
