#include "program.hpp"

namespace snug::test {
namespace {

TEST_CASE("a description is trained, and its export is imported") {
  const Workplace place;
  REQUIRE(place.run("train '6 px, stem 4, 1 separable 3x3 of 8/2, relu' --data data --steps 2 --out run")
              .status == 0);
  REQUIRE(place.run("export run/model.safetensors --format onnx --out net.onnx").status == 0);
  const Json original = place.run("inspect run/model.safetensors --json").json();
  const Json imported = place.run("import net.onnx --out net.safetensors --json").json();
  CHECK(imported["macs"] == original["macs"]);

  std::string lines = "\xEF\xBB\xBF";
  Json labels = Json::array();
  for (const Json& label : imported["labels"]) {
    labels.push_back("class, " + label.get<std::string>());
    lines += labels.back().get<std::string>() + " \r\n";
  }
  place.write("labels.txt", lines + "\r\n");
  const Json named =
      place.run("import net.onnx --labels labels.txt --frame pad --out named.safetensors --json").json();
  CHECK(named["labels"] == labels);
  CHECK(named["input"]["frame"] == "pad");

  place.run("import net.onnx --labels labels.txt --out net.safetensors").check_refused("exists already");
  place.run("import net.onnx --labels a, --out new.safetensors").check_refused("1 labels for");
  place.run("import net.onnx --labels lost.txt --out new.safetensors").check_refused("lost.txt");
  place.run("import net.onnx --deviation 1/0 --out new.safetensors").check_refused("--deviation");
  place.run("import net.onnx --out new.onnx").check_refused("ends in .safetensors");
  place.run("import labels.txt --out new.safetensors").check_refused("labels.txt: not an ONNX file");
}

}  // namespace
}  // namespace snug::test
