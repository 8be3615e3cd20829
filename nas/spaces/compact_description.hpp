// A compact network from the one line that a search prints for it.
#pragma once

#include <string_view>

#include <snug/nn/graph/compact.hpp>
#include <snug/nn/named_models.hpp>

namespace snug {

/// What a compact space may have, and so what a file or a description may ask for.
namespace compact_limits {
constexpr int max_stages = 32, max_depth = 32, max_resolution = 4096, max_width = 8192, max_stride = 4,
              max_expansion = 16;
}  // namespace compact_limits

/// Whether `text` is meant as such a line, even if it has a fault.
bool describes_compact_network(std::string_view text);

/// The reverse of `to_string`, which does not say whether there are residuals: there are. Throws an
/// InputError that says what it expected, and where.
CompactNetwork parse_compact_network(std::string_view text);

/// `input` is what the network was searched for. If that is not known, it takes square pictures.
Blueprint compact_blueprint(const CompactNetwork& network, const NetworkSize& size,
                            const std::optional<InputShape>& input = {});

}  // namespace snug
