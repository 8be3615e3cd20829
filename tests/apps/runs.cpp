// A run folder when its data, its files or its clock are not as they were.
#include <csignal>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include <snug/tensor/stopwatch.hpp>

#include "program.hpp"
#include "scenes.hpp"

namespace snug::test {
namespace {

namespace fs = std::filesystem;

/// The data of the fixture run-1-photos.
void write_stripes(const Workplace& here) {
  for (int i = 0; i < 24; ++i) {
    Picture picture{{8, 12, 1}};
    for (int k = 0; k < 96; ++k)
      picture.pixels.push_back(static_cast<std::uint8_t>((k * k * (i + 3) + k * i * i) % 211 +
                                                         ((i % 2 == 0 ? k : k / 12) % 2) * 40));
    write_picture(here / (i % 2 == 0 ? "stripes/a/" : "stripes/b/") + std::to_string(i) + ".pgm", picture);
  }
}

}  // namespace

TEST_CASE("changed data is named as the cause, and a deleted export is written again" *
          doctest::skip(emulated())) {
  const Workplace here;
  for (const std::string split : {"train", "test"}) {
    write_scenes(here / "photos/" + split + "/a", split == "test" ? 50 : 0, 6);
    write_scenes(here / "photos/" + split + "/b", split == "test" ? 70 : 20, 6);
  }
  const std::string command = "fit --data photos --resolution 8 --params 2k --steps 2 --out r --json";
  const Json result = here.run(command).json();
  const std::string exported = here.read("r/c/model.c");
  fs::remove_all(here / "r/c");
  CHECK(here.run(command).json() == result);
  CHECK((here.read("r/c/model.c") == exported));

  const auto check_refused = [&](const std::string& cause) {
    const Outcome outcome = here.run(command);
    CHECK(outcome.status == 2);
    CHECK_HAS(outcome.err, "the data has changed: " + cause);
  };
  write_picture(here / "photos/test/b/70.pgm", scene(99));
  check_refused("its test split");
  for (const std::string split : {"train", "test"})
    fs::rename(here / "photos/" + split + "/b", here / "photos/" + split + "/c");
  check_refused("its labels");
  fs::remove(here / "photos/test/a/50.pgm");
  check_refused("it held 24 pictures in 2 classes, and now holds 23");
}

TEST_CASE("a closed pipe saves the run, and without --out changed data does not restart it in silence" *
          doctest::skip(emulated())) {
  const Workplace here;
  write_stripes(here);
  const std::string command = "train resnet-8 --data stripes --flip no --steps 3000";
  const std::string until_an_epoch = "sh -c '\"$@\" 2>&1 | sed /^epoch/q' - env --default-signal";
  here.run(command, until_an_epoch);
  CHECK(fs::exists(here / "runs/train-1/checkpoint.safetensors"));
  fs::remove(here / "stripes/a/0.pgm");
  CHECK_HAS(here.run(command, until_an_epoch).out,
            "The stopped run in runs/train-1 cannot go on, since the data has changed");
}

TEST_CASE("a stopped run of the first version keeps its crop, or at least its search" *
          doctest::skip(emulated())) {
  const Workplace here;
  write_stripes(here);
  const std::string command =
      "fit --data stripes --resolution 8 --params 400 --batch 4 --steps 900 --json --out ";
  for (const char* out : {"same", "other"}) fs::copy(SNUG_FIXTURES "/run-1-photos", here / out);
  const Outcome same = here.run(command + "same");
  CHECK_HAS(same.err, "Going on from the checkpoint");
  CHECK(same.json()["input"]["frame"] == "crop");

  fs::remove(here / "stripes/a/0.pgm");
  const Json other = here.run(command + "other").json();
  CHECK_HAS(to_text(other["warnings"]), "is kept, but its training starts again");
  CHECK((other["genotype"] == same.json()["genotype"] &&
         fs::exists(here / "other/earlier-checkpoint.safetensors")));
}

TEST_CASE("a time limit that cannot train is refused before any work, with the time that it needs") {
  const Workplace here;
  for (const std::string command : {"train resnet-8 --batch 4", "fit --params 2k --batch 4"}) {
    const Outcome outcome = here.run(command + " --data data --time 0.00001s --out r");
    CHECK((outcome.status == 2 && !fs::exists(here / "r")));
    CHECK_HAS(outcome.err, "too short to train on this data here. It needs about ");
  }
}

TEST_CASE("a stopwatch leaves out a suspension" * doctest::skip(emulated())) {
  const pid_t child = fork();
  if (child == 0) {
    ignore_suspensions();
    const Stopwatch clock;
    raise(SIGSTOP);
    _exit(clock.seconds() < 0.3 ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, WUNTRACED);
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  kill(child, SIGCONT);
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace snug::test
