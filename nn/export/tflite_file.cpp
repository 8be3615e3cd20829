#include <algorithm>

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

int TfLiteFile::add(TfLiteTensor tensor) {
  tensors_.push_back(std::move(tensor));
  return static_cast<int>(tensors_.size()) - 1;
}

int TfLiteFile::apply(const TfLiteOperation& operation, std::vector<int> inputs, TfLiteTensor output,
                      std::vector<TfLiteOption> options) {
  auto known = std::ranges::find(operations_, operation.code, &TfLiteOperation::code);
  if (known == operations_.end()) {
    known = operations_.insert(known, operation);
    if (tensors_[inputs[0]].type == TfLiteType::float32) known->int8_version = 1;
  }
  calls_.push_back({static_cast<int>(known - operations_.begin()), std::move(inputs), add(std::move(output)),
                    std::move(options)});
  return calls_.back().output;
}

TfLite TfLiteFile::finish(int input, int output, const std::string& metadata) const {
  TfLite result;
  Writer out;
  std::vector<Object> buffers{out.buffer(""), out.buffer(metadata)}, tensors, calls, codes;
  for (const TfLiteTensor& tensor : tensors_) {
    if (!tensor.data.empty()) buffers.push_back(out.buffer(tensor.data));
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
        {{2, word(tensor.data.empty() ? 0 : buffers.size() - 1)}, {1, byte(static_cast<int>(tensor.type))}}));
  }
  for (const Call& call : calls_) {
    Writer::Numbers fields;
    for (const TfLiteOption& option : call.options) fields.emplace_back(fields.size(), option);
    const int kind = operations_[call.operation].options;
    calls.push_back(out.table({{1, out.list(call.inputs)},
                               {2, out.list(std::vector{call.output})},
                               {4, kind == 0 ? Object() : out.table({}, fields)}},
                              {{0, word(call.operation)}, {3, byte(kind)}}));
  }
  for (const TfLiteOperation& operation : operations_) {
    codes.push_back(out.table(
        {}, {{2, word(operation.int8_version)}, {3, word(operation.code)}, {0, byte(operation.code)}}));
    result.operations.insert(operation.name);
  }
  const Object graph = out.table({{0, out.list(tensors)},
                                  {1, out.list(std::vector{input})},
                                  {2, out.list(std::vector{output})},
                                  {3, out.list(calls)}});
  const Object note = out.table({{0, out.text("snug")}}, {{1, word(1)}});
  out.Finish(out.table({{1, out.list(codes)},
                        {2, out.list(std::vector{graph})},
                        {3, out.text("snug")},
                        {4, out.list(buffers)},
                        {6, out.list(std::vector{note})}},
                       {{0, word(3)}}),
             "TFL3");
  result.bytes.assign(reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize());
  return result;
}

}  // namespace snug
