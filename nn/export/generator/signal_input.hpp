// The front end in the generated C.
#pragma once

#include <snug/nn/export/generator/plan.hpp>

namespace snug {

/// In the arena.
Index c_front_end_scratch_bytes(const FrontEnd& front_end);
/// Outside it: the samples towards the next frame, and the window.
Index c_stream_bytes(const FrontEnd& front_end);
/// Its tables, and what the self-test expects of it.
Index c_front_end_constant_bytes(const FrontEnd& front_end);

/// The front end with its tables, and the entry points.
std::string c_signal_entry(const InputShape& input, const CPlan& plan);

}  // namespace snug
