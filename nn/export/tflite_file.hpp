// The few tables of TFLite's schema.fbs that the exporter needs.
#pragma once

#include <concepts>

#include <snug/nn/export/export.hpp>

namespace snug {

enum class TfLiteType : std::int8_t { float32 = 0, int32 = 2, uint8 = 3, int8 = 9 };

struct TfLiteOperation {
  const char* name;
  int code;
  int options = 0;       // which table they are
  int int8_version = 2;  // the first that takes int8
};

/// The operations that snug writes.
namespace tflite_op {
inline constexpr TfLiteOperation add{"ADD", 0, 11}, average_pool{"AVERAGE_POOL_2D", 1, 5},
    concatenation{"CONCATENATION", 2, 10}, convolution{"CONV_2D", 3, 1, 3},
    depthwise{"DEPTHWISE_CONV_2D", 4, 2, 3}, dequantise{"DEQUANTIZE", 6}, logistic{"LOGISTIC", 14},
    max_pool{"MAX_POOL_2D", 17, 5}, multiply{"MUL", 18, 21}, relu{"RELU", 19}, reshape{"RESHAPE", 22, 0, 1},
    softmax{"SOFTMAX", 25, 9}, tanh{"TANH", 28}, pad{"PAD", 34}, mean{"MEAN", 40, 27}, slice{"SLICE", 65},
    quantise{"QUANTIZE", 114, 0, 1};
}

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
  std::int64_t most_bytes(std::int64_t metadata_bytes) const;

 private:
  /// The oldest version of its operation that can run `call`.
  int version_for(const TfLiteCall& call) const;

  std::vector<TfLiteTensor> tensors_;
  std::vector<TfLiteCall> calls_;
};

}  // namespace snug
