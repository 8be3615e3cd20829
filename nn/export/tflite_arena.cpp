// TFLite Micro splits its one arena in two (tensorflow/lite/micro/micro_allocator.cc). The "tail" grows down
// from the end, and keeps records of the tensors and the operations for good. The "head" is used three times
// over: for temporary records while each kernel is prepared, then for the memory planner's tables, and at
// last for the maps and the kernels' scratch buffers. The arena holds the tail and the largest of the three.
//
// Sizes of structs are a 64-bit build's, rounded up to the arena's alignment. None is larger on 32 bits.
#include <algorithm>

#include <snug/nn/export/tflite_arena.hpp>
#include <snug/nn/runtime/arena.hpp>

namespace snug {
namespace {

namespace op = tflite_op;
using Bytes = std::int64_t;

constexpr Bytes alignment = 16;
/// The allocators and the planner, the records of the input and the output, and what aligning the arena's two
/// ends can lose.
constexpr Bytes interpreter_bytes = 768;
constexpr Bytes temporary_tensor_bytes =
    96;  // a TfLiteTensor, its TfLiteAffineQuantization and one zero point
constexpr Bytes scratch_request_bytes = 16, spare_scratch_requests = 12;
constexpr Bytes allocation_info_bytes = 32, planner_entry_bytes = 40;

/// The promise grows to cover CMSIS-NN as long as that keeps it within 25% of what the reference kernels
/// truly need. The sizes above are generous by about `rounding_bytes` and a few percent, which leaves 20%.
constexpr Bytes rounding_bytes = 512, max_percent_for_cmsis_nn = 120;

/// The kernels that TFLite Micro is built with. CMSIS-NN's are those for cores with the DSP extension
/// (Cortex-M4, M7, M33), where Arm's own compiler gets a 1x1 convolution with a buffer.
enum class Kernels { reference, cmsis_nn, cmsis_nn_with_arm_compiler };

Bytes aligned(Bytes bytes) { return (bytes + alignment - 1) / alignment * alignment; }

/// The buffers that a kernel asks for, which are alive only while it runs. CMSIS-NN's sizes are those of its
/// arm_*_get_buffer_size functions.
std::vector<Bytes> scratch_buffers(const TfLiteFile& file, const TfLiteCall& call, Kernels kernels) {
  const TfLiteTensor& input = file.tensors()[call.inputs[0]];
  const bool int8 = input.type == TfLiteType::int8;
  const Bytes channels = input.shape.back();
  // A mean has an int32 sum for each channel, an index into the input, and its two axes.
  if (call.is(op::mean)) return int8 ? std::vector<Bytes>{4 * channels, 16, 8} : std::vector<Bytes>{16, 8};
  if (!int8 || kernels == Kernels::reference) return {};
  if (call.is(op::average_pool)) return {4 * channels};
  if (!call.has_filter()) return {};

  const std::vector<int>& filter = file.tensors()[call.inputs[1]].shape;
  const Bytes taps = Bytes{filter[1]} * filter[2], column_bytes = 2 * taps * channels;  // im2col, in int16
  if (call.is(op::depthwise)) {
    const bool works_in_place = call.is_dilated() || (filter[1] == 3 && filter[2] == 3);
    return works_in_place ? std::vector<Bytes>{} : std::vector{column_bytes};
  }
  const bool pointwise = taps == 1 && !call.is_dilated();
  const bool strided = call.options[1].value > 1 || call.options[2].value > 1;
  if (pointwise && (kernels == Kernels::cmsis_nn || strided)) return {};
  return {2 * column_bytes};
}

/// The maps and then the scratch buffers, in units of the alignment. The input is alive from step 0, and call
/// i is step i + 1.
std::vector<Block> buffers_to_place(const TfLiteFile& file, int output, Kernels kernels) {
  const auto units = [](Bytes bytes) { return static_cast<Index>(aligned(bytes) / alignment); };
  std::vector<Block> blocks;
  blocks.reserve(file.tensors().size() + file.calls().size());
  for (const TfLiteTensor& tensor : file.tensors())
    blocks.push_back({tensor.constant ? 0 : units(tensor.bytes())});
  int step = 0;
  for (const TfLiteCall& call : file.calls()) {
    ++step;
    blocks[call.output].first = blocks[call.output].last = step;
    for (const int input : call.inputs) blocks[input].last = step;
    for (const Bytes bytes : scratch_buffers(file, call, kernels))
      blocks.push_back({units(bytes), step, step});
  }
  blocks[output].last = step;
  std::erase_if(blocks, [](const Block& block) { return block.size == 0; });
  return blocks;
}

/// The reference kernels are costed for 64 bits, and CMSIS-NN for 32.
Bytes arena_for(const TfLiteFile& file, int output, Kernels kernels) {
  const bool reference = kernels == Kernels::reference;
  const Bytes pointer_bytes = reference ? 8 : 4;
  const Bytes tensors = std::ssize(file.tensors()), calls = std::ssize(file.calls());
  std::vector<Block> blocks = buffers_to_place(file, output, kernels);
  const Bytes maps = 1 + calls, scratches = std::ssize(blocks) - maps;
  const Bytes requests = scratch_request_bytes * (scratches + spare_scratch_requests);

  // In pointers, a TfLiteEvalTensor is 3 wide, a NodeAndRegistration 8, and a scratch buffer's handle 1.
  Bytes tail = interpreter_bytes + aligned(pointer_bytes * (3 * tensors + 8 * calls + scratches));
  for (const TfLiteCall& call : file.calls()) tail += call.operation.record_bytes;

  Bytes preparing = 0;
  for (const TfLiteCall& call : file.calls()) {
    // A kernel may open each of its tensors twice.
    Bytes temporary = 2 * temporary_tensor_bytes * (std::ssize(call.inputs) + 1);
    if (call.has_filter()) {
      // It keeps an int32 multiplier and shift for each output channel, even in float32. In int8, each
      // opening of the filter or the bias copies their zero points. The reference kernels open the bias once.
      const TfLiteTensor& bias = file.tensors()[call.inputs[2]];
      tail += 2 * aligned(bias.bytes());
      if (!bias.scales.empty()) temporary += (reference ? 3 : 4) * bias.bytes();
    }
    preparing = std::max(preparing, tail + requests + temporary);
  }
  const Bytes planning = requests + allocation_info_bytes * (tensors + scratches) +
                         planner_entry_bytes * (maps + scratches) + 2 * alignment;
  std::ranges::reverse(blocks);  // of equal buffers, the GreedyMemoryPlanner places the last one first
  const Bytes running = alignment * place_largest_first(blocks);
  return std::max(preparing, tail + std::max(planning, running));
}

}  // namespace

TfLiteArena tflite_micro_arena(const TfLiteFile& file, int output) {
  const Bytes reference = arena_for(file, output, Kernels::reference);
  if (file.tensors()[0].type == TfLiteType::float32)
    return {reference, reference};  // CMSIS-NN is for integers
  const Bytes all = std::max({reference, arena_for(file, output, Kernels::cmsis_nn),
                              arena_for(file, output, Kernels::cmsis_nn_with_arm_compiler)});
  const Bytes maximum = (reference - rounding_bytes) * max_percent_for_cmsis_nn / 100;
  return {all <= maximum ? all : reference, all};
}

}  // namespace snug
