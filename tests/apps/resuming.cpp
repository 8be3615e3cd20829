#include <filesystem>

#include <fmt/format.h>

#include <snug/nas/fit/run_folder.hpp>

#include "program.hpp"

namespace snug::test {
namespace {

/// Kills `command` at random moments of its run, each time in a new folder, and lets it finish.
void check_killing(const std::string& command, const std::vector<std::string>& files, int moments) {
  const Workplace here;
  const auto results = [&](const std::string& out) {
    here.run(command + " --json --out " + out).json();
    std::string all;
    for (const std::string& file : files) all += here.read(std::filesystem::path(out) / file);
    CHECK(!std::filesystem::exists(here / (out + "/checkpoint.safetensors")));
    return all;
  };
  const Stopwatch clock;
  const std::string expected = results("whole");
  const double seconds = clock.seconds();
  Random random(moments);
  int resumed = 0;
  for (int i = 0; i < moments; ++i) {
    const std::string out = std::to_string(i),
                      after = std::to_string(seconds * (i + 0.01 + random.uniform()) / moments);
    here.run(fmt::format("{} --checkpoint-every 0.03s --out {}", command, out),
             "timeout --foreground -s KILL " + after);
    resumed += std::filesystem::exists(here / (out + "/checkpoint.safetensors"));
    CHECK_MESSAGE((results(out) == expected), command, ", killed after ", after);
  }
  MESSAGE(resumed, " of ", moments, " went on from a checkpoint: ", command);
}

void check_killing_each(int moments) {
  check_killing("train resnet-8 --data data --batch 16 --steps 500", {"model.safetensors", "metrics.jsonl"},
                moments);
  check_killing("search --data data --params 3k --filters 4 --blocks 1-3 --batch 16 --steps 100",
                {"architecture.json", "candidates.jsonl", "shared-weights.safetensors"}, moments);
  check_killing("fit --data data --params 2k --int8 --batch 16 --steps 2800",
                {"architecture.json", "candidates.jsonl", "metrics.jsonl", "model.safetensors", "c/model.c",
                 "model.tflite"},
                moments);
}

const std::string endless = "train resnet-8 --data data --batch 16 --steps 10000000";

/// Starts the program, and sends it SIGINT once it has a checkpoint in `folder`.
std::string interrupting(const std::string& folder) {
  return "sh -c '(until [ -e " + folder +
         "/checkpoint.safetensors ] || ! kill -0 $$; do sleep 0.01; done; kill -INT $$) & exec \"$@\"' - env "
         "--default-signal";
}

}  // namespace

TEST_CASE("a killed run goes on to the bytes of one that was not" * doctest::skip(emulated())) {
  check_killing_each(1);
}
TEST_CASE("slow: the same at 20 moments each" * doctest::skip()) { check_killing_each(20); }

TEST_CASE("Ctrl-C saves the run, and the same command finds it without --out" * doctest::skip(emulated())) {
  const Workplace here;
  const Outcome first = here.run(endless + " --checkpoint-every 0.05s", interrupting("runs/train-1"));
  CHECK(first.status == 130);
  CHECK_HAS(first.err, "saved in runs/train-1");
  CHECK_HAS(here.run("report runs/train-1").out, "report.html");
  CHECK_HAS(here.read("runs/train-1/report.html"), "has not finished");

  // A limit on the size of files stands in for a full disk.
  const std::string checkpoint = here.read("runs/train-1/checkpoint.safetensors");
  const Outcome full = here.run(endless + " --checkpoint-every 0.05s", "prlimit --fsize=100000");
  CHECK(full.status == 1);
  CHECK_HAS(full.err, "Going on from the checkpoint in runs/train-1");
  CHECK_HAS(full.err, "checkpoint.safetensors: cannot write: File too large");
  CHECK((here.read("runs/train-1/checkpoint.safetensors") == checkpoint));

  here.write("runs/train-1/checkpoint.safetensors", checkpoint.substr(0, checkpoint.size() / 2));
  here.run(endless).check_refused("checkpoint.safetensors: truncated");
}

TEST_CASE("a folder that is in use is refused") {
  const Workplace here;
  std::filesystem::create_directory(here / "busy");
  FolderLock lock;
  REQUIRE(lock.take(here / "busy"));
  here.run(endless + " --out busy").check_refused("another snug is running in this folder");
}

}  // namespace snug::test
