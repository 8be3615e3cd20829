#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/details.hpp>
#include <snug/apps/export_costs.hpp>
#include <snug/apps/search_view.hpp>
#include <snug/apps/searching.hpp>
#include <snug/apps/team.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/units.hpp>
#include <snug/nas/architecture_file.hpp>
#include <snug/nas/cell_space.hpp>
#include <snug/nas/compact_space.hpp>
#include <snug/nas/recurrent_space.hpp>
#include <snug/nn/graph/files.hpp>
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
    : options_(options), run_(run), measuring_(measuring), folder_(folder) {
  std::unique_ptr<SearchSpace> earlier;
  std::string earlier_data;
  if (!options.shared_weights.empty()) {
    parse_file(
        std::filesystem::path(options.shared_weights) / shared_weights_file,
        [&](const std::string& bytes) {
          TensorFile file = from_safetensors(bytes);
          const Json about = parse_json(file.metadata["snug"]);
          require_format(about, weights_format, 1);
          earlier = space_from_json(about.at("space"));
          earlier_data = to_text(about.at("data"));
          earlier_weights_ = std::move(file.tensors);
        },
        largest_data_file);
  }
  load_data(earlier, training_seconds);
  if (earlier && earlier_data != to_text(data_->checksum()))
    fail<InputError>("--shared-weights: ", options.shared_weights, " was searched on other data");
  if (!earlier) options.assume_limits(searched_, data_->task(), data_->resolutions());
  space_ = earlier ? std::move(earlier) : options.space(data_->task(), searched_, data_->resolutions());
  options.add_preferences(searched_, *space_, data_->task(), data_->size());

  const Architecture fitting = find_fitting(problem());
  if (!earlier_weights_.empty() && !searched_.hard.empty() && space_->has_sizes() &&
      searched_.fullness(problem().costs(fill_budget(problem(), fitting))) < 0.25) {
    fail<InputError>(
        "--shared-weights: that run's space does not reach a quarter of this budget; search afresh");
  }
}

void Searching::load_data(const std::unique_ptr<SearchSpace>& earlier, double training_seconds) {
  const auto* compact = dynamic_cast<const CompactSpace*>(earlier.get());
  const bool text = earlier ? dynamic_cast<const RecurrentSpace*>(earlier.get()) != nullptr
                            : options_.is_for_text(run_.data);
  const bool picks_resolution = !text && !earlier && options_.is_compact() && run_.data.resolution == 0;
  const auto set_objective = [&](const std::vector<std::string>& labels, int examples) {
    const Stopwatch profiling;
    searched_ = objective_ = options_.objective(labels, text);
    if (run_.duration.seconds > 0)
      run_.duration.seconds += profiling.seconds();  // a first profile is not the run's time
    if (training_seconds == 0 || earlier || !(text || options_.is_compact())) return;
    // About 25 epochs, or 3 of text, as a power of two so that it seldom varies. The floor is what the
    // smallest networks take.
    const double speed = folder_.once(training_speed_key, [=] { return training_macs_per_second(text); });
    const double seen = text ? 3.0 * examples : std::max(25.0 * examples, 1.5e5);
    const double macs = std::exp2(std::round(std::log2(speed * training_seconds / seen)));
    searched_.hard.push_back({resources::trainable_macs(), std::max(macs, text ? 4e6 : 5e5)});
  };

  // Photos are decoded at just the sizes that the budget allows, so for them that comes first.
  std::vector<int> sides = compact ? compact->settings().resolutions : std::vector<int>();
  if (picks_resolution && run_.data.looks_like_photos()) {
    set_objective({}, 0);
    sides = resolutions_within(searched_, {}, {16, 24, 32, 48, 64, 96, 128});
  }
  data_.emplace(run_.data, text, sides);
  set_objective(data_->labels(), data_->size());
  if (picks_resolution && sides.empty()) {
    const int height = data_->task().input.height, channels = data_->task().input.channels;
    const bool shrinks = height >= 16 && (channels == 1 || channels == 3);
    data_->add_resolutions(
        resolutions_within(searched_, data_->task(),
                           shrinks ? std::vector{height / 2, height * 3 / 4, height} : std::vector{height}));
  }
}

Searching::Winner Searching::run(const Duration& duration) {
  const std::uint32_t space = checksum(to_text(space_to_json(*space_)));
  if (folder_.once("space", [&] { return space; }) != space)
    fail<InputError>((folder_ / "").string(),
                     ": the device or its profile has changed since this search began; choose another --out");
  if (is_leader() && !measuring_.prefix.empty()) measuring_.check();
  if (folder_.has(finalists_file)) {
    say("The search in this folder is done; going on with its finalists.");
  } else {
    search_and_save(duration);
  }
  Summary summary;
  const Json winner = json_from_leader([&] { return choices_to_json(*space_, deliver(summary)); });
  return {summary, space_->build(choices_from_json(*space_, winner), data_->task(), Purpose::inference)};
}

/// Everything is on disk before any finalist is timed, since that can fail.
void Searching::search_and_save(const Duration& duration) {
  const Stopwatch clock;
  const Problem wanted = problem();
  SearchSettings settings = options_.settings(*space_, wanted.task, data_->size());
  if (options_.preset.empty() && !wanted.task.text)
    settings.recipe.augmentation.flip = run_.mirrors(*data_, folder_);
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
  if (duration.seconds > 0) settings.duration.seconds = std::max(duration.seconds - clock.seconds(), 1e-3);
  if (duration.seconds == 0 && duration.steps.empty() && duration.epochs == 0)
    settings.duration.epochs = settings.recipe.epochs;
  settings.seed = run_.seed;
  settings.checkpoints = folder_.checkpoints();
  settings.trained_weights = earlier_weights_;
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
  const Json about{{"format", weights_format},
                   {"version", 1},
                   {"space", space_to_json(*space_)},
                   {"data", data_->checksum()}};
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
      scores.push_back(finalist.at("proxy_score"));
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
  write_file(path, to_text(architecture_to_json(*space_, winner), 2) + '\n');

  summary = {run.json};
  summary.row("winner", space_->describe(winner));
  if (const std::string size = size_of(*space_, winner); !size.empty()) summary.row("size", size);
  summary.row(
      "proxy score",
      fmt::format("{} with shared weights; the median random candidate that fits has {}",
                  format_proxy(task, scores[rank]), format_proxy(task, run.json.at("random_proxy_score"))));
  const Costs costs = problem().costs(winner);
  summary.add_costs(costs, objective_);
  add_exports(summary, space_->build(winner, task, Purpose::inference), objective_);
  if (measurement) summary.add_measurement(*measurement);
  summary.lines.insert(summary.lines.end(), run.lines.begin(), run.lines.end());
  summary.json.update({{"fits", objective_.fits(costs)},
                       {"proxy_score", scores[rank]},
                       {"rank", rank + 1},
                       {"genotype", space_->describe(winner)},
                       {"architecture", path},
                       {"seconds", run_.clock.seconds()}});
  const Graph graph = space_->build(winner, task, Purpose::inference);
  const auto* cells = dynamic_cast<const CellSpace*>(space_.get());
  add_baseline(summary, graph, objective_.device,
               cells ? std::optional(cells->settings().size) : std::nullopt);
  summary.details["graph"] = graph_to_json(graph);
  summary.row("file", path);
  return winner;
}

}  // namespace snug
