// What `fit` and its steps can be told. Every default is that of the command.
#pragma once

#include <snug/nas/fit/budget.hpp>
#include <snug/nas/fit/measuring.hpp>
#include <snug/nas/spaces/registry.hpp>

namespace snug {

/// The command line that a run came from, each option with its value as it was typed.
using CommandLine = std::map<std::string, std::string>;

/// For anything that learns and leaves a run folder.
struct RunSettings {
  std::string out;  // the run folder; by default a new one under runs/, or an unfinished one of the same run
  Duration duration;  // at most one of its members
  /// What to start from: "scratch", a pretrained network's name or folder, or a model file or run folder. By
  /// default `fit` on photos tries both pretrained networks and scratch, and all else starts from scratch.
  std::string from;
  std::uint64_t seed = 0;
  RecipeOverrides recipe;
  std::optional<double> memory;  // bytes for training, beside the data; by default what is free
  double checkpoint_seconds = 30;
  /// What identifies the run in its folder, so that only the same run goes on there. By default, the options
  /// that would give these settings.
  std::optional<CommandLine> command_line;
};

/// The experiments of Cassimon et al., with their budgets, sizes and recipes.
enum class Preset { paper_cnn, paper_rnn };
inline constexpr std::array preset_names{"paper-cnn", "paper-rnn"};

struct Preference {
  Resource resource;  // to keep low
  double weight;
};

/// As `--prefer-less` spells it, such as "ram".
std::string preference_name(const Resource& resource);

struct SearchOptions {
  std::string space;  // a name in spaces/registry.hpp; by default the data and `shape` decide
  SpaceOptions shape;
  std::optional<Preset> preset;
  bool no_limits = false;  // drops the preset's constraints
  StrategyKind strategy = StrategyKind::reinforce;
  std::vector<Preference> preferences;
  bool chebyshev = false;  // see Objective
  double accuracy_weight = 1;
  std::optional<double> cache_weight, entropy_weight, warm_up;
  bool mean_entropy = false;   // see ControllerSettings
  std::string shared_weights;  // the folder of an earlier run, to search its space on its supernet
};

struct FitSettings {
  Budget budget;
  RunSettings run;
  SearchOptions search;
  Measuring measuring;
};

/// An Observer with the hooks of a run that can be stopped and resumed. Any may be left empty.
struct FitObserver : Observer {
  /// The run has its folder, and from now on asks `should_stop` between steps.
  std::function<void()> on_start;
  /// Once this says yes, the run calls `on_stopping`, saves a checkpoint and throws Interrupted.
  std::function<bool()> should_stop;
  std::function<void()> on_stopping;
  /// Draws report.html from the folder and its run.json. Without it there is none until `snug report` draws
  /// one.
  std::function<std::string(const std::filesystem::path& folder, const Json& record)> draw_report;
};

/// Thrown once `FitObserver::should_stop` has ended a run. The same call goes on from its checkpoint.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Under MPI, thrown on every rank but the leader when its part of a run is done.
struct Dismissed {};

/// Each throws an InputError that names a setting which is out of its range.
void check_settings(const RunSettings& settings);
void check_settings(const FitSettings& settings);

/// The options that would give these settings, as far as they shape the result and are not defaults.
CommandLine options_for(const DataSource& data, const RunSettings& settings);
CommandLine options_for(const DataSource& data, const FitSettings& settings);

}  // namespace snug
