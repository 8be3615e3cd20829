#include "program.hpp"
#include "recordings.hpp"

namespace snug::test {

TEST_CASE(
    "fit takes readings to an int8 model, which answers files and a live stream, and learns a new class" *
    doctest::skip(emulated())) {
  const Workplace here;
  write_motion(here / "motion");
  const Outcome fitted = here.run(
      "fit --data motion --window 1s --device cortex-m4 --int8 --ram 3KiB --flash 12KiB --steps 150 --out f "
      "--json");
  CHECK_HAS(fitted.err, "5 people");
  const Json result = fitted.json();
  CHECK((result["accuracy"] > 0.95 && result["groups"] == 4 && result["flash_bytes"] <= 12 * 1024 &&
         result["front_end"]["rate"] == 50));
  CHECK(here.run("eval f --data motion --json").json()["windows"] == result["windows"]);
  CHECK_HAS(here.read("f/model.onnx"), "\"spread\"");

  here.write("both.csv",
             "time,x,y,z\n" + swinging_rows(1, 200, Random(50)) + swinging_rows(6, 200, Random(51), "", 200));
  const Json timeline = here.run("predict f both.csv --json").json()["predictions"][0]["timeline"];
  CHECK((timeline.size() == 15 && timeline.front()["label"] == "slow" && timeline.back()["label"] == "fast" &&
         timeline.back()["end"] == 8));
  CHECK_HAS(here.run("predict f - < both.csv").out, "7.00 to 8.00 s: fast");
  here.write("other.csv", "time,a,b,c\n" + swinging_rows(1, 200, Random(50)));
  here.run("predict f other.csv").check_refused("no column of numbers 'x'");

  for (int person = 0; person < 5; ++person)
    write_new_files({{here / fmt::format("motion/still/user{}.csv", person),
                      "time,x,y,z\n" + swinging_rows(0, 300, Random(person))}});
  const Json continued = here.run("fit --from f --data motion --steps 150 --json").json();
  CHECK((continued["classes"].size() == 3 && continued["accuracy"] > 0.8 &&
         continued["front_end"] == result["front_end"]));
  here.run("fit --data motion --resolution 32").check_refused("not for sound or sensors");
  here.run("train resnet-8 --data motion").check_refused("holds recordings");
}

TEST_CASE("recurrent networks learn from frames" * doctest::skip(emulated())) {
  const Workplace here;
  write_motion(here / "motion");
  for (const std::string family : {"--hidden 16", "--hidden 16 --nodes 2-2"}) {
    const Json result =
        here.run("fit --data motion --window 24 --int8 --device cortex-m4 --steps 200 --json " + family)
            .json();
    CHECK((result["accuracy"] > 0.9 && result["macs"] > 10 * result["parameters"].get<int>()));
  }
}

TEST_CASE("a model of sound takes any rate and any number of channels" * doctest::skip(emulated())) {
  const Workplace here;
  for (int take = 0; take < 40; ++take) {
    const double low = 400 + 10 * take, high = 2500 - 10 * take;
    const std::vector<float> sound =
        take % 2 == 0 ? glide(low, high, 0.3, 8000, Random(take)) : glide(high, low, 0.3, 8000, Random(take));
    write_new_files({{here / fmt::format("sounds/{}/{}.wav", take % 2 == 0 ? "up" : "down", take),
                      wav_file(sound, 8000)}});
  }
  write_new_files(
      {{here / "sounds/_background_noise_/hum.wav", wav_file(glide(50, 50, 1, 16000, Random(0)), 16000)}});
  here.write("sounds/up/broken.wav", "RIFF");
  const Outcome fitted = here.run("fit --data sounds --params 3k --steps 120 --out f --json");
  if (!SNUG_SOUND) return fitted.check_refused("built without sound");
  CHECK_HAS(fitted.err, "up/broken.wav: not a readable sound");
  CHECK_HAS(fitted.err, "1 of background noise");
  CHECK((fitted.json()["accuracy"] == 1 && fitted.json()["classes"].size() == 2));

  here.write("stereo.wav", wav_file(glide(2300, 500, 0.3, 44100, Random(7)), 44100, 2));
  here.write("silence.wav", wav_file(std::vector<float>(4000), 8000));
  const Json answers = here.run("predict f stereo.wav silence.wav --json").json()["predictions"];
  CHECK((answers[0]["label"] == "down" && answers[1]["known"] == false));
  CHECK_HAS(here.run("predict f -", "cat stereo.wav |").out, "s: down");
  CHECK_HAS(here.run("fit --data sounds --window 9000s").err, "choose another --window");
}

}  // namespace snug::test
