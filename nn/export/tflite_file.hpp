// The few tables of TFLite's schema.fbs that the exporter needs.
#pragma once

#include <concepts>

#include <snug/nn/export/export.hpp>

namespace snug {

enum class TfLiteType : std::int8_t { float32 = 0, int32 = 2, uint8 = 3, int8 = 9 };

struct TfLiteOperation {
  const char* name;
  int code;              // the schema's BuiltinOperator
  int record_bytes;      // that each use keeps in TFLite Micro's arena: its kernel's OpData, and its parsed
                         // options
  int options = 0;       // the schema's BuiltinOptions, where 0 is NONE
  int int8_version = 2;  // the first that takes int8
};

/// The operations that snug writes.
namespace tflite_op {
inline constexpr TfLiteOperation add{.name = "ADD", .code = 0, .record_bytes = 64 + 16, .options = 11};
inline constexpr TfLiteOperation average_pool{
    .name = "AVERAGE_POOL_2D", .code = 1, .record_bytes = 48 + 48, .options = 5};
inline constexpr TfLiteOperation concatenation{
    .name = "CONCATENATION", .code = 2, .record_bytes = 48 + 16, .options = 10};
inline constexpr TfLiteOperation convolution{
    .name = "CONV_2D", .code = 3, .record_bytes = 80 + 32, .options = 1, .int8_version = 3};
inline constexpr TfLiteOperation depthwise{
    .name = "DEPTHWISE_CONV_2D", .code = 4, .record_bytes = 80 + 32, .options = 2, .int8_version = 3};
inline constexpr TfLiteOperation dequantise{.name = "DEQUANTIZE", .code = 6, .record_bytes = 32};
inline constexpr TfLiteOperation logistic{.name = "LOGISTIC", .code = 14, .record_bytes = 16};
inline constexpr TfLiteOperation max_pool{
    .name = "MAX_POOL_2D", .code = 17, .record_bytes = 48 + 48, .options = 5};
inline constexpr TfLiteOperation multiply{.name = "MUL", .code = 18, .record_bytes = 48 + 16, .options = 21};
inline constexpr TfLiteOperation relu{.name = "RELU", .code = 19, .record_bytes = 32};
inline constexpr TfLiteOperation relu6{.name = "RELU6", .code = 21, .record_bytes = 16};
inline constexpr TfLiteOperation reshape{
    .name = "RESHAPE", .code = 22, .record_bytes = 48, .int8_version = 1};
inline constexpr TfLiteOperation softmax{
    .name = "SOFTMAX", .code = 25, .record_bytes = 80 + 16, .options = 9};
inline constexpr TfLiteOperation tanh{.name = "TANH", .code = 28, .record_bytes = 16};
inline constexpr TfLiteOperation pad{.name = "PAD", .code = 34, .record_bytes = 64};
inline constexpr TfLiteOperation mean{.name = "MEAN", .code = 40, .record_bytes = 48 + 16, .options = 27};
inline constexpr TfLiteOperation pad_with_value{.name = "PADV2", .code = 60, .record_bytes = 64};
inline constexpr TfLiteOperation slice{.name = "SLICE", .code = 65, .record_bytes = 32};
inline constexpr TfLiteOperation quantise{
    .name = "QUANTIZE", .code = 114, .record_bytes = 32, .int8_version = 1};
inline constexpr TfLiteOperation hard_swish{
    .name = "HARD_SWISH", .code = 117, .record_bytes = 32, .int8_version = 1};
}  // namespace tflite_op

/// A field of an operation's options, by its place in their table.
struct TfLiteOption {
  enum Width { byte, word } width;
  int value;
};

inline TfLiteOption word(std::integral auto value) { return {TfLiteOption::word, static_cast<int>(value)}; }
inline TfLiteOption byte(int value) { return {TfLiteOption::byte, value}; }

struct TfLiteTensor {
  std::vector<int> shape;
  TfLiteType type = TfLiteType::float32;
  std::vector<float> scales;  // one, or one for each channel
  int zero = 0, channel_axis = 0;
  std::string data;  // of a constant, unless the file is only being costed
  std::string name;
  bool constant = false;

  std::int64_t bytes() const;
};

/// One use of an operation. Tensors are given by their index in the file.
struct TfLiteCall {
  TfLiteOperation operation;
  std::vector<int> inputs;
  int output;
  std::vector<TfLiteOption> options;

  bool is(const TfLiteOperation& other) const { return operation.code == other.code; }
  /// Whether its inputs are a map, a filter [outputs or 1, rows, columns, inputs] and a bias.
  bool has_filter() const { return is(tflite_op::convolution) || is(tflite_op::depthwise); }
  bool is_dilated() const { return has_filter() && options.back().value > 1; }
};

class TfLiteFile {
 public:
  int add(TfLiteTensor tensor);
  TfLiteTensor& operator[](int index) { return tensors_[index]; }
  /// Returns the output's index.
  int apply(const TfLiteOperation& operation, std::vector<int> inputs, TfLiteTensor output,
            std::vector<TfLiteOption> options = {});

  const std::vector<TfLiteTensor>& tensors() const { return tensors_; }
  const std::vector<TfLiteCall>& calls() const { return calls_; }

  /// The flatbuffer. The model's input is the first tensor.
  std::string serialise(int output, const std::string& metadata) const;
  /// An upper bound on its length, for which the constants need no data.
  std::int64_t max_bytes(std::int64_t metadata_bytes) const;

 private:
  /// The oldest version of its operation that can run `call`.
  int version_for(const TfLiteCall& call) const;

  std::vector<TfLiteTensor> tensors_;
  std::vector<TfLiteCall> calls_;
};

}  // namespace snug
