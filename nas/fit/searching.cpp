#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/details.hpp>
#include <snug/apps/export_costs.hpp>
#include <snug/apps/search_view.hpp>
#include <snug/apps/searching.hpp>
#include <snug/nas/first_guesses.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {
namespace {

constexpr const char* weights_format = "snug-shared-weights";

/// The options that give the winner its size, where it has any.
std::string size_of(const SearchSpace& space, const Architecture& winner) {
  if (const auto* recurrent = dynamic_cast<const RecurrentSpace*>(&space))
    return fmt::format("--hidden {}{}", recurrent->hidden(winner),
                       recurrent->settings().costs_cell_alone ? "; the costs are the cell's alone" : "");
  const auto* cells = dynamic_cast<const CellSpace*>(&space);
  return cells ? fmt::format("--repeats {} --filters {}", cells->settings().size.repeats,
                             cells->settings().size.filters)
               : "";
}

}  // namespace

Searching::Searching(const SearchOptions& options, RunOptions& run, const Measuring& measuring,
                     RunFolder& folder, double training_seconds)
    : options_(options),
      run_(run),
      measuring_(measuring),
      folder_(folder),
      training_seconds_(training_seconds) {
  Json earlier_data;
  if (!options.shared_weights.empty()) {
    std::tie(earlier_weights_, earlier_data) = adopt_space(options.shared_weights);
  } else if (folder.is_of_first_version() && folder.has(finalists_file)) {
    adopt_space(folder / "");  // the same options may make another space now
  }
  load_data();
  if (!earlier_data.is_null() && earlier_data != data_->checksum())
    fail<InputError>("--shared-weights: ", options.shared_weights, " was searched on other data");
  if (!space_) {
    options.assume_limits(searched_, data_->task(), data_->resolutions());
    space_ = options.space(data_->task(), searched_, data_->resolutions());
  }
  options.add_preferences(searched_, *space_, data_->task(), data_->size());

  const Architecture fitting = require_fitting();
  if (!earlier_weights_.empty() && !searched_.hard.empty() && space_->has_sizes() &&
      searched_.fullness(problem().costs(fill_budget(problem(), fitting))) < 0.25) {
    fail<InputError>(
        "--shared-weights: that run's space does not reach a quarter of this budget; search afresh");
  }
}

std::pair<NamedTensors, Json> Searching::adopt_space(const std::filesystem::path& folder) {
  const auto parse = [&](const std::string& bytes) {
    TensorFile file = from_safetensors(bytes);
    const Json about = parse_json(file.metadata["snug"]);
    require_format(about, weights_format, 2);
    space_ = space_from_json(about.at("space"));
    if (const std::optional<InputShape> input = input_from_json(about)) {
      run_.data.input = run_.data.input.or_else(InputOptions::of(*input));
    }
    if (about["version"] == 1) run_.data.keep_first_defaults();
    return std::pair(std::move(file.tensors), about.at("data"));
  };
  return parse_file(folder / shared_weights_file, parse, largest_data_file);
}

void Searching::set_objective(const std::vector<std::string>& labels, bool text, int examples) {
  const Stopwatch profiling;
  searched_ = objective_ = options_.objective(labels, text);
  if (run_.duration.seconds > 0) run_.forgive(profiling.seconds());  // a first profile is not the run's time
  if (training_seconds_ == 0 || space_ || !(text || options_.is_compact())) return;

  // A network should see each picture 25 times, or the text 3 times. Where that would rule out all but the
  // smallest, fewer will do, as long as a language model gets its least steps four times over, and its
  // scores.
  const double speed = folder_.once(training_speed_key, [=] { return training_macs_per_second(text); });
  const double all_macs = speed * training_seconds_;
  const Recipe words = short_text_recipe();
  const double least_words = 4.0 * least_timed_steps * words.batch * words.sequence + 0.15 * examples;
  // As a power of two, so that it seldom varies.
  const auto rounded = [](double macs) { return std::exp2(std::round(std::log2(macs))); };
  trainable_macs_ = all_macs / (text ? least_words : std::max(25.0 * examples, 1.5e5));
  const double limit = text ? std::min(std::max(rounded(all_macs / (3.0 * std::max(examples, 1))), 4e6),
                                       rounded(trainable_macs_))
                            : std::max(rounded(trainable_macs_), 5e5);
  searched_.hard.push_back({resources::trainable_macs(), limit});
}

void Searching::load_data() {
  const auto* compact = dynamic_cast<const CompactSpace*>(space_.get());
  const bool text =
      space_ ? dynamic_cast<const RecurrentSpace*>(space_.get()) != nullptr : options_.is_for_text(run_.data);
  HeightChooser choose;
  if (compact) {
    choose = [=](const Task&, int, const std::vector<int>&) { return compact->settings().resolutions; };
  } else if (!text && !space_ && options_.is_compact()) {
    // Pictures are prepared at just the sizes that the budget allows, so that comes first.
    choose = [this](const Task& task, int examples, const std::vector<int>& possible) {
      set_objective({}, false, examples);
      return resolutions_within(searched_, task, possible);
    };
  }
  data_.emplace(run_.data, text, choose);
  set_objective(data_->labels(), text, data_->size());
}

Architecture Searching::require_fitting() const try {
  return find_fitting(problem());
} catch (const NothingFits&) {
  if (trainable_macs_ == 0) throw;
  const Problem timeless{*space_, data_->task(), objective_};
  find_fitting(timeless);
  const auto least_macs = static_cast<double>(timeless.costs(timeless.least(resources::macs())).macs);
  if (least_macs < trainable_macs_ / 2) throw;
  run_.refuse_time(run_.duration.seconds * std::max(least_macs / trainable_macs_, 1.0), data_->task());
}

Graph Searching::first_guess() const {
  return space_->build(fill_budget(problem(), find_fitting(problem())), data_->task(), Purpose::inference);
}

Searching::Winner Searching::run(const Duration& duration) {
  const std::uint32_t space = checksum(to_text(space_to_json(*space_)));
  if (folder_.once("space", [&] { return space; }) != space) {
    if (!folder_.is_of_first_version())
      fail<InputError>(
          (folder_ / "").string(),
          ": the device or its profile has changed since this search began; choose another --out");
    folder_.set_progress_aside("the same options now make another search space");
    folder_.record("space", space);
  }
  folder_.resume();
  if (is_leader() && !measuring_.prefix.empty()) measuring_.check();
  if (folder_.has(finalists_file)) {
    data_->announce();
    say("The search in this folder is done; going on with its finalists.");
  } else {
    const SearchSettings settings = search_settings(duration);
    data_->announce();
    const auto has_time = [&] {
      return least_search_seconds(problem(), data_->examples(), settings) <= duration.seconds;
    };
    const bool may_skip = training_seconds_ > 0 && earlier_weights_.empty() && !folder_.has(checkpoint_file);
    may_skip && !folder_.once("searches", has_time).get<bool>() ? save_first_guesses()
                                                                : search_and_save(settings);
  }
  Summary summary;
  const Json winner = json_from_leader([&] { return choices_to_json(*space_, deliver(summary)); });
  return {summary, space_->build(choices_from_json(*space_, winner), data_->task(), Purpose::inference)};
}

void Searching::save_first_guesses() const {
  warn("--time is too short for a search, so all of it goes to training a regular design that fits.");
  if (!is_leader()) return;
  Json saved{{"result", {{"candidates", 0}}}, {"summary", Json::array()}};
  for (const Architecture& guess : first_guesses(problem()))
    saved["finalists"].push_back({{"choices", choices_to_json(*space_, guess)}});
  write_file(folder_ / finalists_file, to_text(saved, 2) + '\n');
}

SearchSettings Searching::search_settings(const Duration& duration) {
  const Stopwatch clock;
  const Problem wanted = problem();
  SearchSettings settings = options_.settings(*space_, wanted.task, data_->size());
  if (options_.preset.empty() && !wanted.task.text)
    run_.keep_labels(settings.recipe.augmentation, *data_, folder_);
  RunOptions own = run_;
  if (options_.is_part_of_fit && !wanted.task.text) {  // these are then meant for that
    own.rate.reset();
    own.optimiser.clear();
  }
  settings.recipe = own.adjust(settings.recipe, wanted.task);
  settings.recipe.micro_batch = folder_.once("search_micro_batch", [&] {
    return run_.micro_batch_within_memory(settings.recipe, largest_proxy(wanted), data_->size(),
                                          settings.activation_bytes);
  });
  if (settings.trials > 0) {
    settings.trial_recipe = short_recipe(wanted.task.input, data_->size(), settings.recipe.batch);
    settings.trial_recipe.augmentation = settings.recipe.augmentation;
    settings.trial_recipe.micro_batch = settings.recipe.micro_batch;
  }
  settings.duration = duration;
  if (duration.seconds > 0)
    settings.duration.seconds = std::max(duration.seconds - clock.seconds(), duration.seconds / 2);
  if (duration.seconds == 0 && duration.steps.empty() && duration.epochs == 0)
    settings.duration.epochs = settings.recipe.epochs;
  settings.seed = run_.seed;
  settings.checkpoints = folder_.checkpoints();
  settings.trained_weights = earlier_weights_;
  return settings;
}

/// Everything is on disk before any finalist is timed, since that can fail.
void Searching::search_and_save(const SearchSettings& settings) {
  const Problem wanted = problem();
  const SearchResult result = search_in_view(wanted, data_->examples(), settings);
  if (!is_leader()) return;

  Summary summary;
  describe_search(summary, wanted, result);
  run_.describe(summary, settings.recipe, result.round_steps, result.step_ms);
  Json saved{{"result", summary.json}, {"summary", summary.lines}};
  for (const Candidate& finalist : result.finalists) {
    saved["finalists"].push_back({{"proxy_score", finalist.proxy_score.value_or(0)},
                                  {"choices", choices_to_json(*space_, finalist.architecture)}});
    if (finalist.trial_score)
      saved["finalists"].back().update(
          {{"trial_score", *finalist.trial_score}, {"trial_steps", finalist.trial_steps.value_or(0)}});
  }
  for (const auto& [steps, loss, entropy] : result.rounds)
    saved["rounds"].push_back(
        {{"steps", steps}, {"loss", loss}, {"entropy", entropy ? Json(*entropy) : Json()}});
  std::string lines;
  for (const Candidate& candidate : result.candidates)
    lines += to_text(candidate_to_json(*space_, candidate)) + '\n';
  Json about{{"format", weights_format},
             {"version", run_.data.text_by_position ? 1 : 2},
             {"space", space_to_json(*space_)},
             {"data", data_->checksum()}};
  if (!wanted.task.text) add_input(about, wanted.task.input);
  write_safetensors(folder_ / shared_weights_file, {result.shared_weights, {{"snug", to_text(about)}}});
  write_file(folder_ / candidates_file, lines);
  write_file(folder_ / finalists_file, to_text(saved, 2) + '\n');
}

Architecture Searching::deliver(Summary& summary) const {
  const Task& task = data_->task();
  std::vector<Architecture> finalists;
  std::vector<double> scores;
  const Summary run = parse_file(folder_ / finalists_file, [&](const std::string& text) {
    const Json saved = parse_json(text);
    for (const Json& finalist : saved.at("finalists")) {
      finalists.push_back(choices_from_json(*space_, finalist.at("choices")));
      if (finalist.contains("proxy_score")) scores.push_back(finalist["proxy_score"]);
    }
    return Summary{saved.at("result"), saved.at("summary")};
  });
  std::optional<Measurement> measurement;
  const std::size_t rank = folder_.once("finalist", [&] {
    const Measuring::Choice choice = measuring_.first_in_time(problem(), finalists);
    measurement = choice.measurement;
    return choice.rank;
  });
  const Architecture& winner = finalists.at(rank);
  const std::string path = folder_ / architecture_file;
  const Graph graph = space_->build(winner, task, Purpose::inference);
  Json architecture = architecture_to_json(*space_, winner);
  if (!task.text) add_input(architecture, {graph[0].shape, task.input.framing});
  write_file(path, to_text(architecture, 2) + '\n');

  summary = {run.json};
  summary.row("winner", space_->describe(winner));
  if (const std::string size = size_of(*space_, winner); !size.empty()) summary.row("size", size);
  if (!scores.empty()) {
    summary.json["proxy_score"] = scores.at(rank);
    summary.row(
        "proxy score",
        fmt::format("{} with shared weights; the median random candidate that fits has {}",
                    format_proxy(task, scores[rank]), format_proxy(task, run.json.at("random_proxy_score"))));
  }
  const Costs costs = problem().costs(winner);
  summary.add_costs(costs, objective_);
  add_exports(summary, graph, objective_);
  if (measurement) summary.add_measurement(*measurement);
  summary.lines.insert(summary.lines.end(), run.lines.begin(), run.lines.end());
  summary.json.update({{"fits", objective_.fits(costs)},
                       {"rank", rank + 1},
                       {"genotype", space_->describe(winner)},
                       {"architecture", path},
                       {"seconds", run_.clock.seconds() + run_.forgiven_seconds}});
  const auto* cells = dynamic_cast<const CellSpace*>(space_.get());
  add_baseline(summary, graph, objective_.device,
               cells ? std::optional(cells->settings().size) : std::nullopt);
  summary.details["graph"] = graph_to_json(graph);
  summary.row("file", path);
  return winner;
}

}  // namespace snug
