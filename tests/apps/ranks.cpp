// Whole commands under mpirun. The cases named "ranks:" run only in a build with MPI.
#include <snug/nn/ranks.hpp>

#include "program.hpp"

namespace snug::test {
namespace {

std::string on_ranks(int count) { return "'" SNUG_FIXTURES "/../ranks/mpirun' " + std::to_string(count); }

}  // namespace

TEST_CASE("--version names the kernels and the threads") {
  const Outcome outcome = Workplace().run("--version", "SNUG_ISA=portable");
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.out, "(portable, ");
}

TEST_CASE("a build without MPI refuses to be one of several ranks" * doctest::skip(has_mpi())) {
  Workplace()
      .run("train resnet-8 --data data --steps 1", "OMPI_COMM_WORLD_SIZE=2")
      .check_refused("-DSNUG_MPI=ON");
}

TEST_CASE("ranks: fit and a search of text give one result, by steps and by the clock" * doctest::skip()) {
  const Workplace place;
  const std::string fit = "fit --data data --params 3k --steps 800 --threads 1 --json --out fit";
  const Json result = place.run(fit, on_ranks(2)).json();
  CHECK(result["ranks"] == 2);
  CHECK(result["accuracy"] > 0.9);
  CHECK(place.run(fit, on_ranks(2)).json() == result);

  place.write("text.txt", sentences(400, 1));
  CHECK(place.run("search --data text.txt --hidden 8 --time 1s --threads 1 --json --out text", on_ranks(2))
            .json()["fits"] == true);
  const Outcome refused = place.run("train resnet-8 --data data --steps 1 --out fit", on_ranks(2));
  CHECK(refused.status == 2);
  CHECK_HAS(refused.err, "snug: fit: holds the results of another command");
}

TEST_CASE("ranks: a lost rank leaves the checkpoint, and any number go on from it" * doctest::skip()) {
  const Workplace place;
  // Rank 1 is killed as soon as there is a checkpoint.
  place.write("lose", R"(if [ "$OMPI_COMM_WORLD_RANK" = 1 ]; then
                           (until [ -e run/checkpoint.safetensors ]; do sleep 0.01; done; kill -KILL $$) &
                         fi; exec "$@")");
  const std::string train =
      "train resnet-8 --data data --steps 300 --flip no --checkpoint-every 0.05s --threads 1 --json --out "
      "run";
  for (const int count : {1, 3}) {
    std::filesystem::remove_all(place / "run");
    const Outcome lost = place.run(train, on_ranks(2) + " sh lose");
    CHECK((lost.status != 0 && lost.out.empty()));
    const Outcome resumed = place.run(train, on_ranks(count));
    CHECK_HAS(resumed.err, "Going on from the checkpoint");
    CHECK(resumed.json()["steps"] == 300);
    CHECK(resumed.json()["accuracy"] > 0.9);
  }
}

}  // namespace snug::test
