// Networks of repeated cells, as in NASNet, ENAS and DARTS.
#pragma once

#include <array>
#include <string_view>

#include <snug/nn/graph/graph.hpp>
#include <snug/nn/graph/purpose.hpp>

namespace snug {

enum class CellOperation {
  identity,
  relu,
  separable_3,
  separable_5,
  average_pool,
  max_pool,
  separable_7,
  dilated_3,
  dilated_5,
  factorised_7,
};

/// The names that DARTS gives them, in the same order.
constexpr std::array<std::string_view, 10> cell_operation_names{
    "skip_connect", "relu",         "sep_conv_3x3", "sep_conv_5x5", "avg_pool_3x3",
    "max_pool_3x3", "sep_conv_7x7", "dil_conv_3x3", "dil_conv_5x5", "conv_7x1_1x7"};

constexpr int max_blocks = 32;

/// Nodes 0 and 1 are the two previous cells' outputs; node 2 + i is block i.
struct Edge {
  CellOperation operation = CellOperation::identity;
  int input = 0;
  bool operator==(const Edge&) const = default;
};

struct Cell {
  std::vector<std::array<Edge, 2>> blocks;  // each is the sum of its two edges
  std::vector<int> outputs;                 // nodes to concatenate

  /// The nodes of the blocks that nothing reads.
  std::vector<int> loose_ends() const;
  bool operator==(const Cell&) const = default;
};

struct Genotype {
  Cell normal, reduction;
  bool operator==(const Genotype&) const = default;
};

/// Three stacks of `repeats` normal cells, with a reduction cell that doubles the filters between stacks.
struct CellSize {
  int repeats = 6, filters = 36;
};

Graph build_cell_network(const Genotype& genotype, const CellSize& size, const Task& task, Purpose purpose);

}  // namespace snug
