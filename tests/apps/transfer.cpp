// Starting from a trained network: --from.
#include <snug/nas/fit.hpp>
#include <snug/nas/transfer/start_trials.hpp>

#include "program.hpp"
#include "tiny_timm.hpp"

namespace snug::test {
namespace {

namespace fs = std::filesystem;

/// With a timm folder in "timm", and two classes of photos in "photos".
struct PhotoWorkplace : Workplace {
  PhotoWorkplace() {
    write_tiny_timm(*this / "timm");
    for (const int label : {0, 1}) add_photos(label, 0, 20);
  }
  void add_photos(int label, int first, int count) const {
    for (int i = first; i < first + count; ++i)
      write_picture(*this / ("photos/" + std::to_string(label) + "/" + std::to_string(i) + ".pgm"),
                    striped_scene(100 * label + i, label));
  }
};

const std::string quick = " --data photos --flip no --batch 16 --json ";

}  // namespace

TEST_CASE("fit cuts a pretrained network to the budget, and every export names it" *
          doctest::skip(emulated())) {
  const PhotoWorkplace here;
  const Json result = here.run("fit --from timm --int8 --params 3k --steps 100 --out f" + quick).json();
  CHECK((result["start"] == "timm" && result["accuracy"] == 1 && result["parameters"] <= 3000));
  for (const std::string file : {"c/model.h", "model.onnx", "model.tflite", "report.html"})
    CHECK_HAS(here.read("f/" + file), "made-up-terms");
  CHECK_HAS(result["credit"], "made-up-terms");
  CHECK(here.run("eval f/model.safetensors --data photos --json").json()["classes"] == result["classes"]);
  here.run("search --shared-weights f --out s" + quick).check_refused("began from a pretrained network");
}

TEST_CASE("search and train make the two halves of that, and train can take a whole network" *
          doctest::skip(emulated())) {
  const PhotoWorkplace here;
  const Json found = here.run("search --from timm --params 2k --steps 16 --out s" + quick).json();
  CHECK((found["parameters"] <= 2000 && found["parameters"] > 1000 && found["proxy_score"] > 0.9));
  const Json trained = here.run("train s/architecture.json --steps 20 --out t" + quick).json();
  CHECK((trained["start"] == "timm" && trained["parameters"] == found["parameters"]));
  CHECK(here.run("train s/architecture.json --from scratch --steps 2 --out u" + quick).json()["start"] ==
        "scratch");
  const std::string line = found["genotype"];
  CHECK(here.run("inspect '" + line + "' --data photos --json").json()["parameters"] == found["parameters"]);
  CHECK(here.run("train '" + line + "' --steps 2 --out l" + quick).json()["start"] == "timm");
  here.run("inspect '" + line + " 8'").check_refused("too many widths");
  here.run("inspect 'timm at 48 px up to conv_head, widths 9'").check_refused("the width of conv_stem");
  here.run("inspect 'timm at 48 px up to nowhere, widths 8'").check_refused("cannot stop at 'nowhere'");
  CHECK(here.run("train --from timm --steps 2 --out v" + quick).json()["parameters"] > 8000);
  CHECK_HAS(here.run("train resnet-8 --from timm --steps 2 --out w" + quick).err,
            "is no cut of that network");
}

TEST_CASE("a model goes on with a new class, in its architecture and with its old test split" *
          doctest::skip(emulated())) {
  const PhotoWorkplace here;
  const Json first = here.run("fit --from timm --params 3k --steps 20 --out first" + quick).json();
  const Model before = load_model(here / "first/model.safetensors");
  // New photos would move a fresh split, so only a kept one leaves the first model's test pictures unseen.
  fs::copy(here / "photos", here / "old", fs::copy_options::recursive);
  here.add_photos(0, 20, 20);
  here.add_photos(2, 0, 20);
  const Json second = here.run("fit --from first --steps 60 --out second" + quick).json();
  CHECK((first["examples"] == 6 && second["examples"] == 12 && !second.contains("validation_accuracy")));
  CHECK(here.run("eval second/model.safetensors --data old --json").json()["examples"] == 6);

  const Model after = load_model(here / "second/model.safetensors");
  CHECK((after.labels.size() == 3 && after.credit == before.credit));
  for (int layer = 0; layer < before.graph.size() - 1; ++layer)
    CHECK((after.graph[layer] == before.graph[layer]));
}

TEST_CASE("offline, fit says so in one line and trains from scratch, but a named network is an error" *
          doctest::skip(emulated())) {
  const PhotoWorkplace here;
  const Outcome outcome = here.run("fit --params 1k --macs 50k --steps 100 --out f" + quick);
  CHECK(outcome.json()["start"] == "scratch");
  CHECK_HAS(outcome.err, "could not be downloaded: HF_HUB_OFFLINE is set. Training from scratch.\n");
  const Outcome named = here.run("fit --from mobilenetv2_100 --out g" + quick);
  CHECK((named.status == 1 && !fs::exists(here / "g")));
  CHECK_HAS(named.err, "timm/mobilenetv2_100.ra_in1k could not be downloaded");
  here.run("fit --from mobilenet --out g" + quick)
      .check_refused("nor a pretrained network (mobilenetv3_small_050");
  here.run("fit --from timm --space cells --out g" + quick).check_refused("cannot go with --space");
  here.run("train --out g" + quick).check_refused("needs an architecture");
  CHECK(here.run("fit --from timm --params 20 --out h" + quick).status == 3);
}

TEST_CASE("a run from a pretrained network goes on from any stage to the same bytes" *
          doctest::skip(emulated())) {
  const PhotoWorkplace here;
  FitSettings settings{.budget = {.parameters = 2000},
                       .run = {.out = here / "whole",
                               .duration = {.steps = {30}},
                               .from = here / "timm",
                               .recipe = {.batch = 8, .flip = false}}};
  fit({here / "photos"}, settings);
  settings.run.out = here / "parts";
  for (const std::string stage : {"searching", "trying", "training"}) {
    bool stops = false;
    FitObserver observer;
    observer.on_progress = [&](const Progress& progress) {
      stops = progress.stage == stage && progress.units_done >= 3;
    };
    observer.should_stop = [&] { return stops; };
    CHECK_THROWS_AS(fit({here / "photos"}, settings, observer), Interrupted);
  }
  fit({here / "photos"}, settings);
  CHECK((here.read("parts/model.safetensors") == here.read("whole/model.safetensors")));
}

TEST_CASE("trials hold out whole groups, and leave every class something to learn from") {
  const ImageSet set{.labels = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1},
                     .classes = {"many", "burst"},
                     .groups = {0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 8}};
  const auto [train, held_out] = hold_out_groups(Subset::whole(set), 0.25);
  REQUIRE((held_out.size() == 2 && train.size() == 9));
  CHECK(set.groups[held_out.indices[0]] == set.groups[held_out.indices[1]]);
}

}  // namespace snug::test
