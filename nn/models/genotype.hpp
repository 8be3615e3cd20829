// DARTS's text forms of a pair of convolutional cells and of a recurrent cell:
//   Genotype(normal=[('sep_conv_3x3', 0), ...], normal_concat=[2, 3], reduce=[...], reduce_concat=[2])
//   Genotype(recurrent=[('tanh', 0), ('relu', 1)], concat=range(1, 3))
#pragma once

#include <variant>

#include <snug/nn/models/cells.hpp>

namespace snug {

/// In the order of `Activation`.
constexpr std::array<std::string_view, 4> node_activation_names{"identity", "relu", "sigmoid", "tanh"};
static_assert(node_activation_names.size() == highway_activations.size() &&
                  highway_activations ==
                      std::array{Activation{0}, Activation{1}, Activation{2}, Activation{3}},
              "node_activation_names is indexed by Activation");

/// Takes the expression as Python would, with comments and whatever stands around it, such as `NAME =`.
/// `name` chooses among the genotypes of a module, aliases included. Without it a search's log gives its
/// last, and a module with several is refused. Throws an InputError with the line at fault.
std::variant<Genotype, HighwayCell> parse_genotype(std::string_view text, std::string_view name = {});

std::string to_string(const Genotype& genotype);
std::string to_string(const HighwayCell& cell);

}  // namespace snug
