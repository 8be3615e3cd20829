#include <snug/nas/fit/network.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/io/files.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

Graph build(const std::string& name, const Task& task = {}, const NetworkSize& size = {}) {
  return NetworkChoice{.name = name, .size = size}.blueprint().build(task, Purpose::inference);
}

void check_round_trips(const SearchSpace& space, const Task& task, const NetworkSize& size) {
  for (int seed = 0; seed < cases(100); ++seed) {
    const Architecture architecture = space.uniform(Random(seed));
    const std::string description = space.describe(architecture);
    CAPTURE(description);
    CHECK(build(description, task, size) == space.build(architecture, task, Purpose::inference));
  }
}

TEST_CASE("an architecture's description builds the same network") {
  const CompactSpaceSettings::StageOptions stage{{8, 24, 100}, {2, 1}};
  check_round_trips(CompactSpace({{16, 33}, {4, 8}, {2, 1}, {stage, stage, stage, stage}}), {}, {});
  check_round_trips(CompactSpace(compact_space_around({host_device()}, {}, {16})), {}, {});
  check_round_trips(CellSpace({.size = {1, 8}}), {}, {.repeats = 1, .filters = 8});
  check_round_trips(RecurrentSpace({2, 12, {16}}), Task::words(50), {.hidden = 16});
}

TEST_CASE("a description may have other spacing, or stand in a file") {
  const std::string line = "24 px, stem 8/2, 2 inverted 5x5 of 16/2, swish";
  const TemporaryFolder folder;
  write_file(folder / "network.txt", line + "\r\n");
  CHECK(build(folder / "network.txt") == build(line));
  CHECK(build(" 24px,stem 8 / 2,\n2 inverted 5x5 of 16/2,swish ") == build(line));
}

TEST_CASE("a fault in a description is named") {
  const auto fault = [](const std::string& stages) {
    return error_of([&] { build("32 px, stem 8, " + stages); });
  };
  CHECK_HAS(fault("2 separable 3x3 of 16"), "ends where it needs ','");
  CHECK_HAS(fault("2 fused 3x3 of 16, relu"), "needs separable, pooled, inverted or dense at 'fused");
  CHECK_HAS(fault("2 dense 5x5 of 16, relu"), "needs 3x3 at '5x5");
  CHECK_HAS(fault("2 dense 3x3 of 0, relu"), "a width of 1 to");
  CHECK_HAS(fault("99999999999 dense 3x3 of 8, relu"), "a depth of 1 to");
  CHECK_HAS(fault("2 dense 3x3 of 8, relu6"), "needs to end at '6'");
  CHECK_HAS(fault("2 dense 3x3 of 8 x4, relu"), "needs ',' at 'x4");
  CHECK_HAS(fault("2 inverted 3x3 of 8 x0, relu"), "an expansion of 1 to");
  CHECK_HAS(fault("2 dense 3x3 of 8, head 16, 1 dense 3x3 of 8, relu"), "needs relu, hard_swish or swish");
  CHECK_HAS(fault("relu"), "needs a stage");
  CHECK_HAS(error_of([] { build("4096 px, stem 8192, 1 dense 3x3 of 8, relu"); }), "too large");
  CHECK_HAS(error_of([] { build("Genotype(recurrent=[('warp', 0)], concat=[1])"); }),
            "unknown operation 'warp'");
}

}  // namespace
}  // namespace snug::test
