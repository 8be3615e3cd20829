#include <optional>

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <snug/tensor/threads.hpp>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace snug {
namespace {

struct Workers {
  explicit Workers(int wanted)
      : count(wanted > 0 ? wanted : tbb::info::default_concurrency()),
        limit(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(count)),
        arena(count) {}

  int count;
  tbb::global_control limit;  // lets there be more threads than cores
  tbb::task_arena arena;
};

std::optional<Workers>& workers() {
  static std::optional<Workers> instance(std::in_place, 0);
  return instance;
}

/// Denormals cost x86 processors a hundred cycles each. The caller's own setting comes back afterwards.
class FlushDenormals {
#if defined(__x86_64__)
 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace

void set_threads(int count) { workers().emplace(count); }
int threads() { return workers()->count; }

void parallel_for(int count, const std::function<void(int)>& task) {
  const auto run = [&](const tbb::blocked_range<int>& range) {
    [[maybe_unused]] const FlushDenormals flush;
    for (int i = range.begin(); i < range.end(); ++i) task(i);
  };
  const tbb::blocked_range<int> all(0, count);
  if (count <= 1 || threads() == 1) return run(all);
  workers()->arena.execute([&] { tbb::parallel_for(all, run, tbb::static_partitioner()); });
}

}  // namespace snug
