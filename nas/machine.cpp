#include <algorithm>
#include <fstream>
#include <thread>

#include <sys/resource.h>

#include <snug/nas/machine.hpp>
#include <snug/tensor/stopwatch.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

/// What follows `key`, and any colon, on the first line that starts with it. Empty if there is none.
std::string text_in(const fs::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key))
      return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
  }
  return "";
}

std::optional<double> number_in(const fs::path& path, const std::string& key = "") {
  const std::string text = text_in(path, key);
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return end == text.c_str() ? std::nullopt : std::optional(number);
}

std::vector<fs::path> entries(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), {}};
}

/// From the compiler: a 32-bit system on a 64-bit kernel reports the kernel's.
constexpr const char* architecture =
#if defined(__x86_64__)
    "x86-64";
#elif defined(__aarch64__)
    "aarch64";
#elif defined(__arm__)
    "armv7";
#else
    "other";
#endif

/// A group's limit less what it uses, not counting file pages that it can drop.
std::optional<double> room_in_group(const fs::path& group) {
  const bool first_version = exists(group / "memory.limit_in_bytes");
  const std::optional<double> limit =
      number_in(group / (first_version ? "memory.limit_in_bytes" : "memory.max"));
  if (!limit) return std::nullopt;
  return *limit - number_in(group / "memory.stat", first_version ? "total_rss " : "anon ").value_or(0);
}

}  // namespace

Machine describe_machine(const fs::path& root) {
  Machine machine{text_in(root / "proc/cpuinfo", "Model\t"), architecture};  // a Raspberry Pi names its board
  if (machine.processor.empty()) machine.processor = text_in(root / "proc/cpuinfo", "model name");
  if (const std::string model = text_in(root / "proc/cpuinfo", "model\t"); !model.empty()) {
    machine.processor += ", family " + text_in(root / "proc/cpuinfo", "cpu family") + " model " + model;
  }
  if (machine.processor.empty()) machine.processor = "CPU part " + text_in(root / "proc/cpuinfo", "CPU part");
  machine.cores = static_cast<int>(std::thread::hardware_concurrency());
  machine.memory_bytes =
      static_cast<std::int64_t>(1024 * number_in(root / "proc/meminfo", "MemTotal").value_or(0));
  for (const fs::path& cache : entries(root / "sys/devices/system/cpu/cpu0/cache")) {
    const int level = static_cast<int>(number_in(cache / "level").value_or(0));
    if (level < 1 || level > 3 || text_in(cache / "type") == "Instruction") continue;
    machine.cache_bytes[level - 1] = 1024 * number_in(cache / "size").value_or(0);  // "512K"
  }
  if (machine.cache_bytes[0] == 0) machine.cache_bytes[0] = 32 << 10;
  if (machine.cache_bytes[1] == 0) machine.cache_bytes[1] = 512 << 10;
  return machine;
}

std::int64_t available_memory(const fs::path& root) {
  double room = 1024 * number_in(root / "proc/meminfo", "MemAvailable").value_or(1e12);
  const fs::path groups = root / "sys/fs/cgroup";
  room = std::min(room, room_in_group(groups / "memory").value_or(room));
  for (fs::path group = fs::path(text_in(root / "proc/self/cgroup", "0::")).relative_path();;
       group = group.parent_path()) {
    room = std::min(room, room_in_group(groups / group).value_or(room));
    if (group.empty()) break;
  }

  // Address space also goes to the unused end of the pool's last region, and to each thread's stack and heap.
  const double reserves = 135e6 + 75e6 * (threads() - 1);
  const auto own = [&](const char* key) {
    return 1024 * number_in(root / "proc/self/status", key).value_or(0);
  };
  if (sizeof(void*) == 4) room = std::min(room, 2.8e9 - own("VmRSS") - reserves);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    room = std::min(room, static_cast<double>(limit.rlim_cur) - own("VmSize") - reserves);
  }
  return static_cast<std::int64_t>(room);
}

Sensors read_sensors(const fs::path& root) {
  const fs::path clock = root / "sys/devices/system/cpu/cpu0/cpufreq",
                 zone = root / "sys/class/thermal/thermal_zone0";
  Sensors sensors;
  if (const auto kilohertz = number_in(clock / "scaling_cur_freq")) sensors.megahertz = *kilohertz / 1000;
  if (const auto millidegrees = number_in(zone / "temp")) sensors.celsius = *millidegrees / 1000;

  for (const fs::path& monitor : entries(root / "sys/class/hwmon")) {
    if (text_in(monitor / "name") != "rpi_volt") continue;
    // A Raspberry Pi's firmware slows the clock unseen by the kernel: on low voltage, and from 80 degrees.
    sensors.throttled = number_in(monitor / "in0_lcrit_alarm") > 0 || sensors.celsius >= 80;
  }
  for (const fs::path& cooler : entries(root / "sys/class/thermal")) {
    const std::string type = text_in(cooler / "type");
    const bool slows_clock = type == "Processor" || type.find("cpufreq") != std::string::npos;
    if (slows_clock && number_in(cooler / "cur_state") > 0) sensors.throttled = true;
  }
  return sensors;
}

void ThrottleGuard::run(const std::function<void()>& measure) {
  while (true) {
    const Stopwatch clock;
    bool throttled = read_().throttled;
    if (throttled && patience_ > 0) {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(patience_, 0.2)));
    } else {
      measure();
      Sensors after = read_();
      throttled = throttled || after.throttled;
      if (!throttled || patience_ <= 0) {
        after.throttled = throttled || sensors_.throttled;
        sensors_ = after;
        return;
      }
    }
    patience_ -= clock.seconds();
  }
}

}  // namespace snug
