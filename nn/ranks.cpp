#include <cstdlib>

#if SNUG_MPI
#include <mpi.h>
#endif

#include <snug/nn/ranks.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {
namespace {

struct {
  int ranks = 1, rank = 0, alone = 0;
  std::int64_t summed_bytes = 0;
} team;

#if SNUG_MPI

bool has_joined() {
  int joined = 0;
  MPI_Initialized(&joined);
  return joined != 0;
}

void start() {
  // Without a launcher, MPI would start one of its own. These are what Open MPI, MPICH and Slurm set.
  if (has_joined() || (!std::getenv("PMIX_RANK") && !std::getenv("PMI_RANK"))) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &team.ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &team.rank);
}

void stop(int status) {
  if (has_joined()) status == 0 ? MPI_Finalize() : MPI_Abort(MPI_COMM_WORLD, status);
}

template <class Number>
void all_reduce(std::span<Number> values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                std::is_same_v<Number, float> ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void broadcast(std::string& bytes) {
  constexpr std::size_t piece = 1 << 30;  // MPI counts in ints
  for (std::size_t at = 0; at < bytes.size(); at += piece)
    MPI_Bcast(&bytes[at], static_cast<int>(std::min(piece, bytes.size() - at)), MPI_BYTE, 0, MPI_COMM_WORLD);
}

#else

void start() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name); size && std::atoi(size) > 1)
      fail<InputError>(
          "this snug has no MPI, so its ranks cannot work together; build it with -DSNUG_MPI=ON");
  }
}
void stop(int /*status*/) {}
template <class Number>
void all_reduce(std::span<Number> /*values*/) {}
void broadcast(std::string& /*bytes*/) {}

#endif

template <class Number>
void sum(std::span<Number> values) {
  if (ranks() == 1) return;
  all_reduce(values);
  team.summed_bytes += static_cast<std::int64_t>(values.size_bytes());
}

}  // namespace

bool has_mpi() { return SNUG_MPI; }

void join_ranks() {
  start();
  // Each rank updates its own copy of the weights, and other kernels would round differently.
  if (const std::string theirs = from_leader([] { return isa().name; }); theirs != isa().name)
    fail<InputError>("rank 0 has the ", theirs, " kernels and this one ", isa().name,
                     "; give all the same SNUG_ISA");
}

void leave_ranks(int status) { stop(status); }

int ranks() { return team.alone > 0 ? 1 : team.ranks; }
int rank() { return team.alone > 0 ? 0 : team.rank; }

Alone::Alone() { ++team.alone; }
Alone::~Alone() { --team.alone; }

void sum_over_ranks(std::span<float> values) { sum(values); }

double sum_over_ranks(double value) {
  sum(std::span(&value, 1));
  return value;
}

std::int64_t summed_bytes() { return team.summed_bytes; }

std::string from_leader(const std::function<std::string()>& make) {
  std::string bytes;
  if (is_leader()) {
    const Alone alone;
    bytes = make();
  }
  bytes.resize(static_cast<std::size_t>(agreed(static_cast<double>(bytes.size()))));
  if (ranks() > 1) broadcast(bytes);
  return bytes;
}

std::vector<float> share_out(int count, const std::function<float(int)>& job) {
  std::vector<float> results(count);
  for (int i = rank(); i < count; i += ranks()) {
    const Alone alone;
    results[i] = job(i);
  }
  sum_over_ranks(results);
  return results;
}

}  // namespace snug
