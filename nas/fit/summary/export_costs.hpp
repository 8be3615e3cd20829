// Each export's own flash and RAM, beside the limits: a row for each, and `exports` in the JSON.
#pragma once

#include <snug/nas/fit/summary/cost_rows.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Of a network without weights, as the device of `objective` gets it. The TFLite file's size is an upper
/// bound, and ONNX is left out.
void add_exports(Summary& summary, const Graph& graph, const Objective& objective);

/// The costs of `delivered` on the device, which it returns, and then those of each export. `delivered` is
/// `in_float` or its int8 form. ONNX is made from `in_float`, and left out if that is in int8 too.
Costs add_costs_and_exports(Summary& summary, const Model& in_float, const Model& delivered,
                            const Objective& objective);

}  // namespace snug
