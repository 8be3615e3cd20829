#include <filesystem>

#include <snug/nn/io/files.hpp>

#include "program.hpp"

namespace snug::test {

TEST_CASE("Desai et al.'s networks have the values of their tables") {
  const Workplace here;
  for (const auto& [width, values] :
       {std::pair{"0.75", 376'270}, {"0.69", 319'095}, {"0.6", 243'167}, {"0.5", 172'130}})
    CHECK(here.run(std::string("inspect ultra-thin-mobilenet --json --width ") + width)
              .json()["stored_values"] == values);
  const auto per_layer =
      [&](const std::string& name) {  // a separable layer's two parts together, without batch norm
        std::vector<int> counts;
        const Json inspected = here.run("inspect --json " + name).json();
        for (int pending = 0; const Json& layer : inspected["layers"]) {
          if (layer["kind"] == "depthwise") pending = layer["parameters"];
          if (layer["kind"] == "convolution" || layer["kind"] == "linear")
            counts.push_back(std::exchange(pending, 0) + layer["parameters"].get<int>());
        }
        return counts;
      };
  CHECK(per_layer("ultra-thin-mobilenet") ==
        std::vector{594, 682, 1166, 4268, 8536, 16'280, 32'560, 63'712, 180'383, 5030});
  CHECK(per_layer("shallow-mobilenet") ==
        std::vector{864, 1312, 2336, 8768, 17'536, 33'920, 67'840, 133'376, 377'344, 7290});
  CHECK(per_layer("separable-mobilenet").at(13) == 528'896);
  CHECK(here.run("inspect mobilenet-v1 --json").json()["stored_values"] == 3'239'114);  // as Keras counts it
}

TEST_CASE("from a model to int8 and to every export, without writing over anything") {
  const Workplace here;
  const Json small =
      here.run("quantize " SNUG_FIXTURES "/model-2.safetensors --data data --out q/m.safetensors --json")
          .json();
  CHECK(small["accuracy"] >= small["float_accuracy"].get<double>() - 0.04);
  CHECK(here.run("eval q/m.safetensors --data data --json").json()["accuracy"] == small["accuracy"]);
  CHECK(here.run("measure q/m.safetensors --time 0.01s --json").json()["peak_ram_bytes"] ==
        small["peak_ram_bytes"]);

  here.write("p.pgm", "P2 1 1 9 4");
  const Json c = here.run("export q/m.safetensors --format c --out c --example p.pgm --json").json();
  CHECK(here.read("c/input.bin").size() == 36);
  CHECK(c["flash_bytes"] == here.run("inspect q/m.safetensors --device rt1060 --json").json()["flash_bytes"]);
  CHECK(here.run("export q/m.safetensors --format tflite --out m.tflite --json").json()["operations"].size() >
        4);
  CHECK(here.read("m.tflite").substr(4, 4) == "TFL3");
  here.run("export q/m.safetensors --format tflite-header --out m.h --json").json();
  CHECK_HAS(here.read("m.h"), "model_tflite_length = " + std::to_string(here.read("m.tflite").size()));

  here.write("c/model.c", "mine");
  here.run("export q/m.safetensors --format c --out c").check_refused("c/model.c: exists already");
  CHECK(here.read("c/model.c") == "mine");
  here.run("export q/m.safetensors --format onnx --out new/m.onnx")
      .check_refused("onnx cannot hold an int8 model");
  CHECK(!std::filesystem::exists(here / "new"));

  const double usual = c["latency_ms"];
  here.run("profile --timed q/m.safetensors=" + std::to_string(3 * usual) + "ms --out board.json --json")
      .json();
  CHECK(here.run("inspect q/m.safetensors --device board.json --json").json()["latency_ms"].get<double>() ==
        doctest::Approx(3 * usual).epsilon(0.01));
  Json profile = parse_json(read_file(SNUG_FIXTURES "/profile-3.json"));
  profile.erase("int8");
  here.write("floats.json", to_text(profile));
  here.run("inspect resnet-8 --int8 --device floats.json").check_refused("no int8 times");
}

}  // namespace snug::test
