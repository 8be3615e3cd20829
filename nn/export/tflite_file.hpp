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
  std::string data;  // empty unless it is a constant
  std::string name;
};

class TfLiteFile {
 public:
  int add(TfLiteTensor tensor);
  TfLiteTensor& operator[](int index) { return tensors_[index]; }
  /// Returns the output's index.
  int apply(const TfLiteOperation& operation, std::vector<int> inputs, TfLiteTensor output,
            std::vector<TfLiteOption> options = {});
  TfLite finish(int input, int output, const std::string& metadata) const;

 private:
  struct Call {
    int operation;
    std::vector<int> inputs;
    int output;
    std::vector<TfLiteOption> options;
  };
  std::vector<TfLiteTensor> tensors_;
  std::vector<TfLiteOperation> operations_;
  std::vector<Call> calls_;
};

}  // namespace snug
