#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include <snug/tensor/stopwatch.hpp>

namespace snug {
namespace {

constexpr std::chrono::milliseconds heartbeat{50};
constexpr double longest_gap = 0.3;  // in seconds, between two looks at the clock by a process that runs

std::atomic<bool> watching = false;
std::mutex clock_mutex;
double last_look = 0, suspended = 0;

double wall_seconds() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Whichever thread looks first after a suspension finds the gap.
double running_seconds() {
  const std::lock_guard lock(clock_mutex);
  const double now = wall_seconds();
  if (now - last_look > longest_gap) suspended += now - last_look;
  last_look = now;
  return now - suspended;
}

}  // namespace

void ignore_suspensions() {
  if (watching) return;
  last_look = wall_seconds();
  watching = true;
  std::thread([] {
    for (;; std::this_thread::sleep_for(heartbeat)) running_seconds();
  }).detach();
}

double Stopwatch::now() { return watching ? running_seconds() : wall_seconds(); }

}  // namespace snug
