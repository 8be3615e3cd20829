// What the commands score, what a model sees of a picture, and what a run says about both.
#include <snug/data/picture_file.hpp>
#include <snug/nn/graph/model.hpp>

#include "program.hpp"
#include "scenes.hpp"

namespace snug::test {
namespace {

namespace fs = std::filesystem;

const std::string tiny = "train ultra-thin-mobilenet --width 0.1 --batch 4 --steps 2 --json ";

void write_classes(const std::string& folder, int first, int count) {
  for (int label = 0; label < 3; ++label)
    write_scenes(folder + "/" + std::to_string(label), first + 100 * label, count);
}

}  // namespace

TEST_CASE("eval and quantize score all that a model has not seen, and nothing that it has") {
  const Workplace here;
  write_classes(here / "photos", 0, 14);
  const Outcome training = here.run(tiny + "--data photos --resolution 8 --out r");
  CHECK_HAS(training.err, "3 classes: 0 (14), 1 (14), 2 (14).");
  const Json trained = training.json();
  const auto eval = [&](const std::string& data) {
    return here.run("eval r/model.safetensors --json --data " + data);
  };
  CHECK(trained["examples"] == 6);
  CHECK(eval("photos").json()["classes"] == trained["classes"]);

  for (int seed = 0; seed < 14; ++seed) {
    write_picture(here / "edited/0/tagged" + std::to_string(seed) + ".pgm", scene(seed), "a new comment");
    write_picture(here / "resaved/0/" + std::to_string(seed) + ".pgm",
                  scene(seed, {.mirrored = true}, 50, 50));
  }
  write_scenes(here / "edited/2", 900, 5);
  const Json edited = eval("edited").json();
  CHECK((edited["examples"] == 7 && edited["classes"][1]["label"] == "2" &&
         edited["classes"][1]["examples"] == 5));
  CHECK(eval("resaved").json()["examples"] == 2);

  write_classes(here / "new/test", 1000, 2);
  CHECK(eval("new").json()["examples"] == 6);
  CHECK(here.run("quantize r/model.safetensors --data new --out q.safetensors --json").json()["examples"] ==
        6);
  CHECK(here.run("eval q.safetensors --data edited --json").json()["examples"] == 7);

  fs::rename(here / "new/test/1", here / "new/test/one");
  const Outcome unknown = eval("new");
  CHECK(unknown.status == 2);
  CHECK_HAS(unknown.err, "no class 'one'; its 3 classes are '0', '1', '2'");
}

TEST_CASE(
    "a class that is never found is said aloud, in the JSON and the report too, without the user's folders") {
  const Workplace here;
  // The rare class's test pictures are blank like the other's, so no model can find both.
  for (int i = 0; i < 43; ++i) {
    const Picture blank{{8, 8 + i, 1}, std::vector<std::uint8_t>(std::size_t{8} * (8 + i), 99)};
    write_picture(here / "alice/parts/test/" + (i < 3 ? "defect/" : "good/") + std::to_string(i) + ".pgm",
                  blank);
  }
  write_scenes(here / "alice/parts/train/defect", 0, 6);
  write_scenes(here / "alice/parts/train/good", 10, 6);
  here.write("alice/parts/train/good/cut.pgm", "P5 9 9 255\n");
  const Json result =
      here.run(tiny + "--resolution 8 --data " + here / "alice/parts" + " --out " + here / "alice/r").json();
  CHECK((result["accuracy"] == 0.5 && result["overall_accuracy"] != 0.5));
  const std::string report = here.read("alice/r/report.html");
  for (const std::string& text : {to_text(result["warnings"]), report}) {
    CHECK_HAS(text, "the model found 0 of ");
    CHECK_HAS(text, "cut.pgm");
  }
  CHECK_HAS(report, "as the mean by class");
  CHECK(report.find("alice") == std::string::npos);
}

TEST_CASE("a new model sees the whole frame, in the data's proportions, and never enlarged") {
  const Workplace here;
  for (int i = 0; i < 12; ++i)
    write_picture(here / (i % 2 == 0 ? "wide/a/" : "wide/b/") + std::to_string(i) + ".pgm",
                  scene(i, {}, 48, 12));
  int runs = 0;
  const auto input = [&](const std::string& options) {
    const std::string out = std::to_string(++runs);
    here.run(tiny + "--data wide --out " + out + options).json();
    return load_model(here / (out + "/model.safetensors")).graph.task().input;
  };
  const InputShape usual = input(""), cropped = input(" --frame crop"),
                   padded = input(" --resolution 16x8 --frame pad");
  CHECK((usual == MapShape{12, 48, 1} && usual.framing.frame == Frame::squash));
  CHECK((cropped == MapShape{12, 12, 1} && cropped.framing.frame == Frame::crop));
  CHECK((padded == MapShape{8, 16, 1} && padded.framing.frame == Frame::pad));
  CHECK(input(" --resolution 24") == usual);

  // An architecture keeps the input that it was costed for.
  const Json found = here.run(
                             "search --data wide --resolution 12x8 --frame pad --params 2k --batch 4 --steps "
                             "1 --out s --json")
                         .json();
  const Json trained = here.run("train s --data wide --steps 1 --out t --json").json();
  CHECK((trained["macs"] == found["macs"] && trained["input"]["frame"] == "pad"));
  CHECK(here.run("inspect s --json").json()["layers"][0]["shape"] == Json{8, 12, 1});
}

TEST_CASE("--grey makes a grey model of colour pictures") {
  const Workplace here;
  for (int i = 0; i < 8; ++i) {
    fs::create_directories(here / "colour/" + std::to_string(i % 2));
    const Picture noise = scene(i, {}, 24, 8);
    here.write("colour/" + std::to_string(i % 2) + "/" + std::to_string(i) + ".ppm",
               "P6 8 8 255\n" + std::string(noise.pixels.begin(), noise.pixels.end()));
  }
  CHECK(here.run(tiny + "--data colour --out c").json()["input"]["channels"] == 3);
  here.write("grey.toml", "grey = true\nflip = true\n");
  const Json grey = here.run(tiny + "--data colour --config grey.toml --out g").json();
  CHECK((grey["input"]["channels"] == 1 && grey["flip"] == true));
}

TEST_CASE("16-bit pictures in a narrow band keep their signal, and a warm scene stays brighter") {
  const Workplace here;
  const auto thermal = [](int seed, int base) {
    std::string bytes = "P5 12 12 65535\n";
    for (const int value : scene(seed, {}, 12, 12).pixels)
      bytes += {static_cast<char>((base + value / 4) >> 8), static_cast<char>(base + value / 4)};
    return bytes;
  };
  for (int i = 0; i < 12; ++i) {
    const std::string folder = i % 2 == 0 ? "heat/cold/" : "heat/warm/";
    fs::create_directories(here / folder);
    here.write(folder + std::to_string(i) + ".pgm", thermal(i, i % 2 == 0 ? 29'460 : 29'540));
  }
  here.run(tiny + "--data heat --out r").json();
  const InputShape input = load_model(here / "r/model.safetensors").graph.task().input;
  const auto [coldest, cold] = std::ranges::minmax(decode_for(thermal(50, 29'460), input).pixels);
  CHECK(cold - coldest > 50);
  CHECK(std::ranges::min(decode_for(thermal(50, 29'540), input).pixels) > cold);
}

TEST_CASE("a damaged model is refused by its checksum") {
  const std::string sound = model_to_bytes(load_model(SNUG_FIXTURES "/model-2-int8.safetensors"));
  model_from_bytes(sound);
  std::string zeroed = sound, renamed = sound;
  std::fill(zeroed.end() - 16, zeroed.end(), '\0');
  renamed[renamed.find("\\\"mean\\\":[") + 11] ^= 1;
  for (const std::string& damaged : {zeroed, renamed})
    CHECK_HAS(error_of([&] { model_from_bytes(damaged); }), "its checksum is wrong");
}

TEST_CASE("an archive or a table of labels in place of a folder gets advice") {
  const Workplace here;
  here.write("photos.zip", std::string("PK\3\4\0\0\0\0", 8));
  here.write("labels.csv", "file,label\na.jpg,cat\nb.jpg,dog\nc.jpg,dog\n");
  for (const char* data : {"photos.zip", "labels.csv"})
    here.run(std::string("fit --data ") + data).check_refused("class folders");
}

}  // namespace snug::test
