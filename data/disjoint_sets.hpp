#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace snug {

/// Numbers below `count`, each in a set of its own until sets are joined. A set goes by its first member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : earlier_(count) {
    std::iota(earlier_.begin(), earlier_.end(), 0);
  }

  int first_of(int member) {
    while (earlier_[member] != member) member = earlier_[member] = earlier_[earlier_[member]];
    return member;
  }

  void join(int a, int b) {
    const int one = first_of(a), other = first_of(b);
    earlier_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<int> earlier_;
};

}  // namespace snug
