#include <filesystem>

#include "program.hpp"

namespace snug::test {
namespace {

void write_photos(const Workplace& here) {
  const ImageSet set = patterns(emulated() ? 30 : 120, 16, 1);
  for (int i = 0; i < set.size(); ++i) {
    const std::string folder =
        std::string("photos/") + std::array{"across", "down", "both ways"}[set.labels[i]];
    std::filesystem::create_directories(here / folder);
    here.write(folder + "/" + std::to_string(i) + ".pgm",
               "P5 16 16 255\n" + std::string(set.image(i), set.image(i + 1)));
  }
  here.write("photos/down/phone.heic", "ftypheic");
}

}  // namespace

TEST_CASE("fit takes a folder of photos to an int8 model within its budget, and exports it") {
  const Workplace here;
  write_photos(here);
  const std::string command =
      "fit --data photos --device rt1060 --int8 --ram 4KiB --flash 14KiB --out f --json " +
      std::string(emulated() ? "--resolution 4 --batch 4 --steps 4" : "--resolution 16 --steps 300");
  const Outcome outcome = here.run(command);
  CHECK_HAS(outcome.err, "phone.heic: not a JPEG");
  const Json result = outcome.json();
  const Json inspected = here.run("inspect f/model.safetensors --device rt1060 --json").json();
  CHECK((inspected["peak_ram_bytes"] <= 4096 && inspected["flash_bytes"] <= 14 * 1024 &&
         inspected["flash_bytes"] == result["flash_bytes"]));
  for (const Json& file : result["files"]) CHECK(here.read("f/" + file.get<std::string>()).size() > 500);
  CHECK(here.run("eval f/model.safetensors --data photos --json").json()["accuracy"] == result["accuracy"]);
  if (emulated()) return;
  CHECK(
      (result["accuracy"] > 0.8 && result["accuracy_interval"][0] < result["accuracy"].get<double>() - 0.1));
  CHECK(here.run(command).json() == result);

  const std::string again =
      "search --data photos --resolution 16 --shared-weights f --strategy evolution --json --params ";
  const Json second = here.run(again + "1500 --out s").json();
  CHECK((second["parameters"] <= 1500 && second["steps"] == 0 && !second["pareto_front"].empty()));
  CHECK(here.run(again + "20 --out t").status == 3);
  CHECK_HAS(here.run(again + "100M --out u").err, "does not reach a quarter of this budget");
  CHECK(here.run("train s --data photos --steps 5 --out v --json").json()["parameters"] ==
        second["parameters"]);
}

TEST_CASE("fit works for text, and names what is reachable when nothing fits" * doctest::skip(emulated())) {
  const Workplace here;
  here.write("story.txt", sentences(400, 1));
  const Json result = here.run("fit --data story.txt --params 5k --steps 40 --out f --json").json();
  CHECK((result["parameters"] <= 5000 && result["perplexity"] < 20 && result["files"].size() == 4));
  const Outcome refused = here.run("fit --data data --flash 100 --out g");
  CHECK((refused.status == 3 && !std::filesystem::exists(here / "g")));
  CHECK_HAS(refused.err, "the smallest reachable");
}

}  // namespace snug::test
