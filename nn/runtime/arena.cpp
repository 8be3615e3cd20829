#include <algorithm>
#include <numeric>
#include <vector>

#include <snug/nn/runtime/arena.hpp>

namespace snug {
namespace {

using Neighbours = std::vector<std::vector<int>>;

/// For each block, those that are alive with it.
Neighbours find_neighbours(std::span<const Block> blocks) {
  Neighbours neighbours(blocks.size());
  for (int a = 0; a < std::ssize(blocks); ++a) {
    for (int b = 0; b < a; ++b) {
      if (blocks[a].first > blocks[b].last || blocks[b].first > blocks[a].last) continue;
      neighbours[a].push_back(b);
      neighbours[b].push_back(a);
    }
  }
  return neighbours;
}

/// Puts each block in turn into the lowest gap that its neighbours leave.
Index first_fit(std::span<Block> blocks, const Neighbours& neighbours, const std::vector<int>& order) {
  for (Block& block : blocks) block.offset = -1;
  Index end = 0;
  std::vector<std::pair<Index, Index>> taken;
  for (const int index : order) {
    taken.clear();
    for (const int other : neighbours[index]) {
      if (blocks[other].offset >= 0)
        taken.emplace_back(blocks[other].offset, blocks[other].offset + blocks[other].size);
    }
    std::ranges::sort(taken);
    Index offset = 0;
    for (const auto& [begin, after] : taken) {
      if (begin >= offset + blocks[index].size) break;
      offset = std::max(offset, after);
    }
    blocks[index].offset = offset;
    end = std::max(end, offset + blocks[index].size);
  }
  return end;
}

}  // namespace

Index lower_bound(std::span<const Block> blocks) {
  std::vector<Index> change;
  for (const Block& block : blocks) {
    change.resize(std::max<std::size_t>(change.size(), block.last + 2));
    change[block.first] += block.size;
    change[block.last + 1] -= block.size;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return change.empty() ? 0 : std::ranges::max(change);
}

Index place_largest_first(std::span<Block> blocks) {
  std::vector<int> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int index) { return blocks[index].size; });
  return first_fit(blocks, find_neighbours(blocks), order);
}

// The best placement is NP-hard. Largest first usually reaches the bound. Where it does not, the blocks that
// stick out above the bound move forward in the order, and it is tried again.
Index place(std::span<Block> blocks) {
  constexpr int max_tries = 40;
  const Neighbours neighbours = find_neighbours(blocks);
  const Index bound = lower_bound(blocks);
  std::vector<double> priority;
  for (const Block& block : blocks) priority.push_back(static_cast<double>(block.size));
  std::vector<int> order(blocks.size()), best_order;
  std::iota(order.begin(), order.end(), 0);

  Index best = 0;
  for (int attempt = 0; attempt < max_tries; ++attempt) {
    std::ranges::stable_sort(order, std::greater(), [&](int index) { return priority[index]; });
    const Index size = first_fit(blocks, neighbours, order);
    if (size <= bound + bound / 50) return size;
    if (attempt == 0 || size < best) {
      best = size;
      best_order = order;
    }
    for (std::size_t i = 0; i < blocks.size(); ++i)
      priority[i] *= blocks[i].offset + blocks[i].size > bound ? 1.5 : 1;
  }
  return first_fit(blocks, neighbours, best_order);
}

}  // namespace snug
