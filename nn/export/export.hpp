// Ways out of snug. Each takes pixels in 0 to 255 or a word's number, gives probabilities, and carries its
// input size, its resize rule and its labels. What a format cannot hold throws an InputError that names it.
#pragma once

#include <set>

#include <snug/nn/graph/model.hpp>

namespace snug {

/// `bare` leaves out the normalisation and the softmax, and takes the format's own layout: for timing peers.
enum class Ends { whole, bare };

/// float32. A language model is one step, with its states as inputs and outputs.
std::string to_onnx(const Model& model, Ends ends = Ends::whole);

struct TfLite {
  std::string bytes;
  std::set<std::string> operations;  // all of them are in TFLite Micro
};

/// Picture models, in float32 or int8.
TfLite to_tflite(const Model& model, Ends ends = Ends::whole);

/// The same as an aligned C array.
std::string to_c_array(const TfLite& model);

struct CSource {
  std::string header, source;  // model.h and model.c
};

/// C99 without a heap or a library.
CSource to_c(const Model& model);

/// The JSON that ONNX and TFLite files carry under the key "snug".
std::string export_metadata(const Model& model);

}  // namespace snug
