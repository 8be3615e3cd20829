// The commands that leave a run folder: fit, and its two halves, search and train.
#include <snug/apps/cli/interrupt.hpp>
#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/report/page.hpp>
#include <snug/nas/fit.hpp>
#include <snug/nas/fit/network.hpp>

namespace snug {
namespace {

/// Joins any other ranks, and notes in `settings` what was typed. Returns an observer that shows the run in
/// the terminal, saves it on Ctrl-C, and draws its report.
FitObserver begin_run(RunSettings& settings, const Given& given) {
  join_team();
  CommandLine& typed = settings.command_line.emplace();
  for (const auto& [name, values] : given) typed[name] = values.back();
  FitObserver observer{terminal()};
  observer.on_start = delay_interrupts;
  observer.should_stop = interrupted;
  observer.on_stopping = wait_for_saving;
  observer.draw_report = report_page;
  return observer;
}

class Fit final : public Command {
 public:
  About about() const override {
    return {"fit", "From data and a budget to an exported model: search, train, check and export",
            "snug fit --data photos --device rt1060 --int8 --ram 128KiB --flash 256KiB --time 10m --out "
            "runs/fit"};
  }

  std::vector<Option> options() override {
    return join({run_options(data_, settings_.run), search_options(settings_), {json_option(json_)}});
  }

  void run(const Given& given) override {
    const FitObserver observer = begin_run(settings_.run, given);
    print(fit(data_, settings_, observer).summary, json_);
  }

 private:
  DataSource data_;
  FitSettings settings_;
  bool json_ = false;
};

class Search final : public Command {
 public:
  About about() const override {
    return {"search", "Find the most accurate architecture within a budget",
            "snug search --data cifar-10-batches-bin --params 80k --time 10m --out runs/search"};
  }

  std::vector<Option> options() override {
    return join({run_options(data_, settings_.run),
                 search_options(settings_),
                 preset_options(settings_),
                 {json_option(json_)}});
  }

  void run(const Given& given) override {
    const FitObserver observer = begin_run(settings_.run, given);
    print(search_run(data_, settings_, observer).summary, json_);
  }

 private:
  DataSource data_;
  FitSettings settings_;
  bool json_ = false;
};

class Train final : public Command {
 public:
  About about() const override {
    return {
        "train", "Train an architecture from scratch, or fine-tune a trained network",
        "snug train runs/search/architecture.json --data cifar-10-batches-bin --time 10m --out runs/train"};
  }

  std::vector<Option> options() override {
    const Option preset = choice_option("--preset", {"paper"}, preset_,
                                        "The network's published recipe instead of the one for short runs");
    std::vector<Option> network = network_options(network_, false);
    network[0].required = false;  // ARCH, which --from can stand in for
    return join(
        {network, run_options(data_, run_), in_group(Group::research, {preset}), {json_option(json_)}});
  }

  void run(const Given& given) override {
    TrainRunSettings settings{.published_recipe = preset_ == "paper", .run = run_};
    const FitObserver observer = begin_run(settings.run, given);
    if (!network_.name.empty() || network_.candidate) settings.network = network_.blueprint(observer);
    print(train_run(data_, settings, observer).summary, json_);
  }

 private:
  NetworkChoice network_;
  DataSource data_;
  RunSettings run_;
  std::string preset_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<Fit>(); }
std::unique_ptr<Command> search_command() { return std::make_unique<Search>(); }
std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace snug
