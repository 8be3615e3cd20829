#include <filesystem>

#include "program.hpp"

namespace snug::test {

TEST_CASE("names stay text in the report, the JSON and the terminal" * doctest::skip(emulated())) {
  const Workplace here;
  const std::vector<std::string> classes{"<script>alert(1)<\\script>", "\"a' & \033[2J\n",
                                         "\xE7\x8C\xAB \xE2\x80\xAE b"};
  const ImageSet set = patterns(90, 8, 1);
  for (int i = 0; i < set.size(); ++i) {
    const std::string folder = "photos/" + classes[i % 2 == 0 ? set.labels[i] : i % 3];
    std::filesystem::create_directories(here / folder);
    here.write(folder + "/\"><img src=x onerror=alert(1)>\a\xE9 " + std::to_string(i) + ".pgm",
               "P5 8 8 255\n" + std::string(set.image(i), set.image(i + 1)));
  }
  const Outcome fitted = here.run("fit --data photos --resolution 8 --params 2k --steps 4 --out '<b>'");
  REQUIRE_MESSAGE(fitted.status == 0, fitted.err);
  const std::string page = here.read("<b>/report.html");
  for (const char* wanted : {"&#60;script&#62;", "&#34;&#62;&#60;img src=x", "\xE7\x8C\xAB", "\\x1b[2J",
                             "Used of allowed", "Pareto front", "Confusion matrix"})
    CHECK_HAS(page, wanted);
  for (const char* unwanted : {"<script", "<img src=x", "\033", "\a", "\xE2\x80\xAE", "\xE9", "nan", "inf"})
    CHECK_MESSAGE(page.find(unwanted) == std::string::npos, std::string(unwanted));

  const std::string predict = "predict '<b>/model.safetensors' photos/*/*";
  CHECK(here.run(predict + " --json").json()["predictions"].size() == 90);
  const Outcome shown = here.run(predict);
  CHECK((std::ranges::count(shown.out, '\n') == 90 &&
         (shown.out + fitted.out + fitted.err).find_first_of("\033\a") == std::string::npos));
  CHECK(here.run("eval '<b>/model.safetensors' --data photos --json").json()["pictures"] > 0);

  std::filesystem::rename(here / "photos/" + classes[0], here / "photos/caf\xE9");
  here.run("train resnet-8 --data photos").check_refused("caf\\xe9: its name is not UTF-8");

  std::filesystem::remove_all(here / "photos");
  std::filesystem::remove(here / "<b>/report.html");
  here.run("report '<b>' --json").json();
  CHECK_HAS(here.read("<b>/report.html"), "The worst mistakes");
}

TEST_CASE("report refuses what is not a run, and inspect draws a network") {
  const Workplace here;
  here.run("report data").check_refused("not a run folder");
  here.write("data/run.json", R"({"format": "snug-run", "version": 9})");
  here.run("report data").check_refused("snug-run version 9 is unknown");
  here.run("inspect resnet-8 --svg a.svg --json").json();
  CHECK_HAS(here.read("a.svg"), "conv 3x3/2 [16x16x32], norm, relu");
  here.run("inspect lstm --svg a.svg").check_refused("exists already");
}

}  // namespace snug::test
