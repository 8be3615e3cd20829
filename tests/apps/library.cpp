// A program that calls `fit` gets what the command gives.
#include <cstdlib>

#include <snug/nas/fit.hpp>
#include <snug/nas/fit/network.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/reporting/formatting.hpp>

#include "program.hpp"

namespace snug::test {
namespace {

FitSettings small_fit(const Workplace& here, const std::string& out) {
  FitSettings settings;
  settings.budget.parameters = 2000;
  settings.run.out = here / out;
  settings.run.duration.steps = {emulated() ? 2 : 24};
  settings.run.recipe.batch = 8;
  return settings;
}

/// One convolution of a searched width.
class OneLayer final : public SearchSpace {
 public:
  OneLayer() { declare({"width", "width", {"4", "8"}}); }
  std::string registered_name() const override { return "one-layer"; }

  Graph build(const Architecture& architecture, const Task& task, Purpose /*purpose*/) const override {
    GraphBuilder net;
    const int x = net.normalised(net.input(task.input), "layer", chosen_number(architecture, "width"),
                                 Window::square(3, 2));
    net.graph.add_output(net.linear(net.global_average(net.relu(x)), "classifier", task.classes));
    return net.graph;
  }
  std::vector<Graph> envelope(const Task& task) const override {
    return {build(largest(), task, Purpose::proxy)};
  }
};

}  // namespace

TEST_CASE("the example that calls fit writes the command's bytes" * doctest::skip(emulated())) {
  const Workplace here;
  here.write("story.txt", sentences(400, 1));
  for (const std::string data : {"data", "story.txt"}) {
    const std::string program = "program-" + data, command = "command-" + data;
    std::string line = "cd " + shell_quoted(here.path()) + " && " SNUG_FIT_EXAMPLE " ";
    line.append(data).append(" ").append(program).append(" 3000 24 >.example");
    REQUIRE(std::system(line.c_str()) == 0);
    const std::string arguments = "fit --params 3000 --steps 24 --json --data " + data + " --out ";
    const Json result = here.run(arguments + command).json();
    CHECK_HAS(here.read(".example"), result["genotype"]);
    std::vector<std::string> files = result["files"];
    files.insert(files.end(), {"architecture.json", "candidates.jsonl", "metrics.jsonl"});
    for (const std::string& file : files)
      CHECK_MESSAGE((here.read(std::filesystem::path(program) / file) ==
                     here.read(std::filesystem::path(command) / file)),
                    file);
    CHECK_HAS(here.run(arguments + program).err, "holds the finished results of this command");
  }
}

TEST_CASE("fit returns typed results, and goes on from where its observer stopped it") {
  const Workplace here;
  const DataSource data{here / "data"};
  std::vector<std::string> stages, notes;
  FitObserver observer;
  observer.on_note = [&](const std::string& line) { notes.push_back(line); };
  observer.on_progress = [&](const Progress& progress) {
    if (progress.has_ended) stages.push_back(progress.stage);
  };
  const RunResult whole = fit(data, small_fit(here, "whole"), observer);
  CHECK(stages == std::vector<std::string>{"searching", "training", "testing"});
  CHECK((whole.metric->name == "accuracy" && whole.exports.size() == 4 && exists(whole.architecture)));
  CHECK(whole.costs.parameters == count(load_model(whole.model).graph).parameters);
  CHECK(whole.test_score ==
        here.run("eval whole/model.safetensors --data data --json").json()["accuracy"].get<double>());
  if (emulated()) return;

  bool is_training = false;
  observer.on_progress = [&](const Progress& progress) {
    is_training = progress.stage == "training" && progress.units_done >= 5;
  };
  observer.should_stop = [&] { return is_training; };
  CHECK_THROWS_AS(fit(data, small_fit(here, "parts"), observer), Interrupted);
  FitSettings other = small_fit(here, "parts");
  other.run.recipe.learning_rate = 0.01;
  CHECK_HAS(error_of([&] { fit(data, other); }), "holds the results of another command");

  observer.should_stop = nullptr;
  notes.clear();
  const RunResult resumed = fit(data, small_fit(here, "parts"), observer);
  CHECK_HAS(to_text(notes), "Going on from the checkpoint");
  CHECK((here.read("parts/model.safetensors") == here.read("whole/model.safetensors")));
  const RunResult again = fit(data, small_fit(here, "parts"));
  CHECK((again.test_score == resumed.test_score && again.network == whole.network &&
         again.exports == resumed.exports));
}

TEST_CASE("fit names a setting that is out of range, and makes no folder") {
  const Workplace here;
  const auto refusal = [&](const std::function<void(FitSettings&)>& change) {
    FitSettings settings = small_fit(here, "f");
    change(settings);
    return error_of([&] { fit({here / "data"}, settings); });
  };
  CHECK_HAS(refusal([](FitSettings& s) { s.run.recipe.batch = 0; }), "batch: must be a number above 0");
  CHECK_HAS(refusal([](FitSettings& s) { s.budget.ram = NAN; }), "ram: must be");
  CHECK_HAS(refusal([](FitSettings& s) { s.budget.margin = 1; }), "margin: must be a share");
  CHECK_HAS(refusal([](FitSettings& s) { s.run.duration.epochs = 1; }), "only one of");
  CHECK_HAS(refusal([](FitSettings& s) { s.search.space = "round"; }),
            "no search space 'round'; expected compact, cells");
  CHECK(!std::filesystem::exists(here / "f"));
}

TEST_CASE("a space of one's own is refused by name until it is registered, and then fit searches it" *
          doctest::skip(emulated())) {
  CHECK_HAS(error_of([] { space_to_json(OneLayer()); }), "'one-layer' cannot be saved");
  const auto make = [](const auto&) { return std::make_unique<OneLayer>(); };
  register_space({.name = "one-layer", .make = make, .read = make});
  CHECK_HAS(
      error_of<std::invalid_argument>([&] { register_space({.name = "cells", .make = make, .read = make}); }),
      "already");

  const Workplace here;
  FitSettings settings = small_fit(here, "f");
  settings.search.space = "one-layer";
  const RunResult result = fit({here / "data"}, settings);
  const Graph trained = load_model(result.model).graph;
  const Graph rebuilt =
      NetworkChoice{result.architecture}.blueprint().build(trained.task(), Purpose::inference);
  CHECK(rebuilt.with_framing(trained[0].framing) == trained);
  here.run("inspect f/architecture.json")
      .check_refused("compact, cells, cuts, language, recurrent or signal, got \"one-layer\"");
  CHECK_HAS(error_of<std::invalid_argument>([] { OneLayer().chosen({{0}}, "depth"); }),
            "no decision 'depth'");
}

TEST_CASE("the help has groups, from the budget to the research options") {
  const std::string help = Workplace().run("fit --help").out;
  std::size_t at = 0;
  for (const char* part : {"\nBudget:", "--ram", "\nData:", "\nRun:", "--time",
                           "\nTraining:", "--learning-rate", "\nResearch:", "--entropy"})
    REQUIRE_MESSAGE((at = help.find(part, at)) != std::string::npos, part, " is out of place in ", help);
  CHECK(help.find(":\n") == help.find("Budget:\n") + 6);
}

TEST_CASE("--learning-rate and --rate are one option" * doctest::skip(emulated())) {
  const Workplace here;
  const std::string train = "train resnet-8 --data data --batch 4 --steps 2 --out t ";
  here.write("long.toml", "learning_rate = 0.01");
  here.write("other.toml", "rate = 0.5");
  REQUIRE(here.run(train + "--rate 0.01").status == 0);
  for (const char* same :
       {"--learning-rate 0.01", "--config long.toml", "--config other.toml --learning-rate 0.01"})
    CHECK_HAS(here.run(train + same).err, "holds the finished results");
  CHECK_HAS(here.run(train + "--learning-rate 0.02").err, "results of another command");
  here.run(train + "--learning-rate 0.01 --rate 0.01").check_refused("given more than once");
  here.run(train + "--rate x").check_refused("snug: --rate: expected");
  here.run(train + "--learning-rate x").check_refused("--learning-rate: expected");
}

}  // namespace snug::test
