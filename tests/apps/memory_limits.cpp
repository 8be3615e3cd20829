// Control groups and `ulimit`.
#include <snug/nas/devices/machine.hpp>
#include <snug/nn/io/files.hpp>

#include "program.hpp"

namespace snug::test {

TEST_CASE("the tightest limit of a process's control groups counts, in both versions") {
  const TemporaryFolder root;
  const auto put = [&](const std::string& name, const std::string& contents) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    write_file(root / name, contents);
  };
  put("proc/self/cgroup", "7:cpu,cpuacct:/other\n5:hugetlb,memory:/slurm/job:1\n0::/user/me\n");
  put("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "900000000\n");  // all that a container sees
  CHECK(available_memory(root.path()) == 900'000'000);
  put("sys/fs/cgroup/memory/slurm/job:1/memory.limit_in_bytes", "800000000\n");
  put("sys/fs/cgroup/memory/slurm/job:1/memory.stat", "rss 5\ntotal_rss_huge 7\ntotal_rss 100000000\n");
  CHECK(available_memory(root.path()) == 700'000'000);
  put("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "600000000\n");
  CHECK(available_memory(root.path()) == 600'000'000);
  put("sys/fs/cgroup/user/me/memory.max", "max\n");
  put("sys/fs/cgroup/user/me/memory.high", "500000000\n");
  CHECK(available_memory(root.path()) == 500'000'000);
}

#if !defined(__SANITIZE_ADDRESS__)  // which reserves terabytes, as QEMU does gigabytes
TEST_CASE("under a tight ulimit the program starts, and trains what fits" * doctest::skip(emulated())) {
  const Workplace here;
  for (const std::string limit : {"-v", "-d"}) {
    CAPTURE(limit);
    const auto within = [&](int kilobytes) {
      return "timeout -s KILL 60 sh -c 'ulimit " + limit + " " + std::to_string(kilobytes) +
             "; exec \"$@\"' sh";
    };
    CHECK(here.run("--version", within(120'000)).status == 0);
    const Outcome fitted =
        here.run("fit --data data --steps 4 --threads 4 --params 3k --out run" + limit, within(250'000));
    CHECK_MESSAGE(fitted.status == 0, fitted.err);
  }
}
#endif

}  // namespace snug::test
