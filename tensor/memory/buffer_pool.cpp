#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

#include <snug/tensor/kernels/table.hpp>
#include <snug/tensor/memory/address_space.hpp>
#include <snug/tensor/memory/buffer_pool.hpp>

namespace snug {
namespace {

constexpr std::size_t cache_line = 64;
[[maybe_unused]] constexpr std::size_t smallest_pooled = std::size_t{32} << 10;

/// Address space, whose untouched pages cost nothing unless it is limited.
std::size_t smallest_region() { return std::size_t{address_space_is_limited() ? 32U : 128U} << 20; }

void* map_pages(std::size_t bytes) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/// First fit over large regions, merging free neighbours. Unlike a cache keyed by size, its footprint stays
/// near the peak of live bytes however the sizes change, and the backward pass reuses memory that is still
/// warm.
class Pool {
 public:
  char* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    auto hole = std::ranges::find_if(holes_, [&](const auto& entry) { return entry.second >= bytes; });
    if (hole == holes_.end()) hole = add_region(bytes);
    const auto [place, size] = *hole;
    holes_.erase(hole);
    if (size > bytes) holes_.emplace(Place{place.region, place.address + bytes}, size - bytes);
    usage_.in_use += bytes;
    usage_.peak = std::max(usage_.peak, usage_.in_use);
    return place.address;
  }

  void give_back(char* address, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    usage_.in_use -= bytes;
    const int region = std::prev(regions_.upper_bound(address))->second.age;
    const auto hole = holes_.emplace(Place{region, address}, bytes).first;
    merge_with_next(hole);
    if (hole != holes_.begin()) merge_with_next(std::prev(hole));
  }

  void trim() {
    const std::scoped_lock lock(mutex_);
    release_holes();
  }

  PoolUsage usage(bool reset_peak) {
    const std::scoped_lock lock(mutex_);
    if (reset_peak) usage_.peak = usage_.in_use;
    return usage_;
  }

 private:
  struct Place {
    int region;  // older regions fill first, since their pages are resident already
    char* address;
    auto operator<=>(const Place&) const = default;
  };
  struct Region {
    int age;  // counts up from the oldest
    std::size_t bytes;
  };
  using Holes = std::map<Place, std::size_t>;

  Holes::iterator add_region(std::size_t needed) {
    std::size_t bytes = std::max(needed, smallest_region());
    void* memory = map_pages(bytes);
    if (memory == MAP_FAILED) {  // near a limit, make do with what is needed
      release_holes();
      bytes = needed;
      memory = map_pages(bytes);
    }
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);  // only advice: it may be refused
    usage_.reserved += bytes;
    const Place place{regions_made_++, static_cast<char*>(memory)};
    regions_.emplace(place.address, Region{place.region, bytes});
    return holes_.emplace(place, bytes).first;
  }

  void release_holes() {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    for (auto hole = holes_.begin(); hole != holes_.end();) {
      char* const address = hole->first.address;
      const std::size_t bytes = hole->second;
      if (const auto region = regions_.find(address);
          region != regions_.end() && region->second.bytes == bytes) {
        munmap(address, bytes);
        usage_.reserved -= bytes;
        regions_.erase(region);
        hole = holes_.erase(hole);
        continue;
      }
      // Only whole pages, since the rest of a page belongs to a neighbour.
      const std::size_t to_page = (page - reinterpret_cast<std::uintptr_t>(address) % page) % page;
      if (bytes >= to_page + page) madvise(address + to_page, (bytes - to_page) / page * page, MADV_DONTNEED);
      ++hole;
    }
  }

  void merge_with_next(Holes::iterator hole) {
    const auto next = std::next(hole);
    if (next == holes_.end() || next->first != Place{hole->first.region, hole->first.address + hole->second})
      return;
    hole->second += next->second;
    holes_.erase(next);
  }

  std::mutex mutex_;
  std::map<char*, Region> regions_;
  int regions_made_ = 0;
  Holes holes_;
  PoolUsage usage_;
};

Pool& pool() {
  static Pool* const instance =
      new Pool;  // never destroyed: static tensors and other threads may outlive main
  return *instance;
}

}  // namespace

Buffer allocate(std::ptrdiff_t floats) {
  // Past this the number of bytes would wrap, which takes only 4 GB on a 32-bit system.
  constexpr auto max_floats = static_cast<std::ptrdiff_t>(
      (std::numeric_limits<std::ptrdiff_t>::max() - 2 * cache_line) / sizeof(float));
  if (floats < 0 || floats > max_floats) throw std::bad_alloc();
  const std::size_t bytes =
      (static_cast<std::size_t>(floats) * sizeof(float) + cache_line - 1) & ~(cache_line - 1);
#if !defined(__SANITIZE_ADDRESS__)  // which can only guard the heap
  if (bytes >= smallest_pooled) {
    char* memory = pool().take(bytes);
    return {reinterpret_cast<float*>(memory), [memory, bytes](float*) { pool().give_back(memory, bytes); }};
  }
#endif
  Buffer heap = std::make_unique_for_overwrite<float[]>((bytes + cache_line) / sizeof(float));
  const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(heap.get()) % cache_line;
  const std::size_t skipped = (cache_line - misalignment) / sizeof(float);
  float* aligned = heap.get() + skipped;
  return {std::move(heap), aligned};
}

PoolUsage pool_usage() { return pool().usage(false); }
void reset_pool_peak() { pool().usage(true); }
void trim_pool() { pool().trim(); }

float* kernels::scratch(Index floats) {
  thread_local Buffer buffer;
  thread_local Index capacity = 0;
  if (floats > capacity) {
    buffer = allocate(floats);
    capacity = floats;
  }
  return buffer.get();
}

}  // namespace snug
