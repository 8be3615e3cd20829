// The memory that TFLite Micro needs to run a file, worked out by following its allocator.
#pragma once

#include <snug/nn/export/tflite_file.hpp>

namespace snug {

/// `output` is the model's output tensor, and its input is the first. The constants need no data.
TfLiteArena tflite_micro_arena(const TfLiteFile& file, int output);

}  // namespace snug
