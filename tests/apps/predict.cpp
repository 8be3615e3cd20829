#include <snug/data/picture_file.hpp>

#include "program.hpp"

namespace snug::test {
namespace {

constexpr const char* predict = "predict " SNUG_FIXTURES "/model-2.safetensors ";

/// A picture that the fixture's model puts in class `label`.
std::string jpeg_of_class(int label) {
  const ImageSet set = patterns(3, 6, 5);
  return encode_jpeg({set.shape, {set.image(label), set.image(label + 1)}});
}

}  // namespace

TEST_CASE("predict takes the pictures of a folder, at any depth, and names its other files") {
  const Workplace here;
  std::filesystem::create_directories(here / "new/deeper");
  here.write("new/a.jpg", jpeg_of_class(2));
  here.write("new/deeper/b.jpg", jpeg_of_class(1));
  here.write("new/notes.txt", "");
  const Outcome outcome = here.run(std::string(predict) + "new/");
  CHECK((outcome.status == 0 && outcome.out.starts_with("new/a.jpg: 2 (")));
  CHECK_HAS(outcome.out, "\nnew/deeper/b.jpg: 1 (");
  CHECK_HAS(outcome.err, "1 file other than pictures: notes.txt.");
  here.run(std::string(predict) + "data").check_refused("data: holds no pictures");
}

TEST_CASE("a trained model marks a picture that is unlike its own, and an older model says nothing") {
  const Workplace here;
  here.write("white.pgm", "P5 6 6 255 " + std::string(36, '\xff'));
  const Json trained = here.run("train resnet-8 --data data --steps 30 --out t --json").json();
  CHECK(
      (trained["chance_accuracy"] < 0.4 && trained["training_accuracy"] > 0.5 && trained.contains("advice")));
  CHECK_HAS(here.run("predict t/model.safetensors white.pgm").out, "%), but unlike the training pictures");
  CHECK(here.run("predict t/model.safetensors white.pgm --json").json()["predictions"][0]["known"] == false);
  CHECK(!here.run(std::string(predict) + "white.pgm --json").json()["predictions"][0].contains("known"));
}

TEST_CASE("predict classifies every frame of a Motion JPEG, and a damaged one costs only itself") {
  const Workplace here;
  const std::string whole = jpeg_of_class(0), cut = whole.substr(0, whole.size() - 20);
  here.write("clip.mjpeg", jpeg_of_class(2) + jpeg_of_class(1) + cut + whole);
  const Outcome outcome = here.run(std::string(predict) + "clip.mjpeg --json");
  const Json predictions = Json::parse(outcome.out)["predictions"];
  REQUIRE(predictions.size() == 3);
  CHECK((predictions[0]["label"] == "2" && predictions[1]["label"] == "1" && predictions[2]["label"] == "0"));
  CHECK((predictions[2]["frame"] == 4 && outcome.status == 2));
  CHECK_HAS(outcome.err, "clip.mjpeg, frame 3: truncated");
}

}  // namespace snug::test
