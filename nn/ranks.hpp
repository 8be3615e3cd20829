// Several processes at one job, under MPI (docs/scaling.md). All ranks run the same program on the same
// weights, and must call these functions in the same order. Without MPI there is one rank, and they cost
// nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <snug/tensor/window.hpp>

namespace snug {

/// Whether this build has it.
bool has_mpi();

/// Joins the others, if a launcher such as mpirun started this process.
void join_ranks();
/// Ends that. A `status` other than 0 ends all the other ranks too.
void leave_ranks(int status);

int ranks();
int rank();
/// Rank 0, whose clock and files count.
inline bool is_leader() { return rank() == 0; }

/// While it lives, this process works by itself, as the only rank.
class Alone {
 public:
  Alone();
  ~Alone();
  Alone(const Alone&) = delete;
  Alone& operator=(const Alone&) = delete;
};

/// This rank's even share of `count` things. It may be empty.
inline kernels::Range own_share(int count) { return part_of(count, rank(), ranks()); }

/// Replaces each value by its sum over the ranks.
void sum_over_ranks(std::span<float> values);
double sum_over_ranks(double value);
/// What this rank has put into such sums.
std::int64_t summed_bytes();

/// Broadcasts the leader's `value` to all ranks, for what comes from a clock.
inline double agreed(double value) { return sum_over_ranks(is_leader() ? value : 0); }

/// The leader calls `make`, alone, and all get the result.
std::string from_leader(const std::function<std::string()>& make);

/// `job(i)` for each i below `count`. Rank r does jobs r, r + ranks and so on, alone, and all get every
/// result.
std::vector<float> share_out(int count, const std::function<float(int)>& job);

}  // namespace snug
