#include <algorithm>

#include <fmt/format.h>

#include <snug/nas/assumed_limits.hpp>
#include <snug/nas/fit/run_files.hpp>
#include <snug/nas/fit/search_policy.hpp>
#include <snug/nas/fit/summary/search_view.hpp>
#include <snug/nas/fit/transfer.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/transfer/cut_search.hpp>
#include <snug/nas/transfer/start_trials.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/pretrained/ridge.hpp>

namespace snug {
namespace {

constexpr const char* trials_key = "trials";
constexpr double cut_search_share = 0.08, trial_share = 0.035;  // of a run, the latter for each trial
constexpr int max_samples = 240;
constexpr int steps_per_sample = 20;  // a candidate costs about as much as a few steps
constexpr int min_trial_steps = 20;
constexpr double max_trial_seconds = 120;

/// The steps of a run that does not go by the clock.
int steps_of(const Duration& duration, const Recipe& recipe, int pictures) {
  const Duration whole = is_unset(duration) ? Duration{.epochs = recipe.epochs} : duration;
  return static_cast<int>(total_steps(whole, std::max(pictures / recipe.batch, 1)));
}

/// What there is time to fine-tune: a network should see each picture 20 times, and enough pictures in all.
Limit tunable_macs(double macs_per_second, double seconds, int pictures) {
  constexpr double epochs = 20, min_pictures_seen = 2e4, lowest_limit = 4e6;
  const double affordable = macs_per_second * seconds / std::max(epochs * pictures, min_pictures_seen);
  return {resources::trainable_macs(), std::max(std::exp2(std::round(std::log2(affordable))), lowest_limit)};
}

void save_search(const CutSearchResult& result, const Problem& problem, const RunFolder& folder) {
  Summary summary;
  describe_search(summary, problem, result.best);
  summary.json["candidates"] = result.candidates.size();
  Json saved = finalists_to_json(problem.space, result.best, summary);
  saved.update(
      {{"method", "with a cross-validated ridge classifier"}, {"space", space_to_json(problem.space)}});
  std::string lines;
  for (const auto& [source, candidate] : result.candidates)
    lines += to_text(candidate_to_json(source->space, candidate)) + '\n';
  write_file(folder / candidates_file, lines);
  write_file(folder / finalists_file, to_text(saved, 2) + '\n');
}

}  // namespace

Transfer::Transfer(Starts& starts, const TaskData& data, Run& run, RunFolder& folder)
    : starts_(starts),
      data_(data),
      run_(run),
      folder_(folder),
      pictures_(Subset::whole(*data.examples().as<TrainingData>().train.images)) {
  starts.record();
  if (!has_lost()) folder.resume();
}

bool Transfer::has_lost() const {
  return folder_.has_recorded("start") && folder_.once("start", {}) == from_scratch;
}

void Transfer::give_up() {
  for (const char* file : {finalists_file, candidates_file, architecture_file, start_file})
    std::filesystem::remove(folder_ / file);
  for (const char* key : {"finalist", "micro_batch"}) folder_.forget(key);
  folder_.record("start", from_scratch);
}

Winner Transfer::search(const FitSettings& settings, Objective objective, bool will_train) {
  const Task task = data_.task();
  const std::vector<int> heights = starts_.heights_in(data_);
  std::vector<RankedSource> ranked;
  objective.device.know_credit(folder_.once("credit", [&] { return starts_.sources()[0].model.credit; }));
  if (!settings.measuring.prefix.empty()) settings.measuring.check(run_.observer);
  if (!folder_.has(finalists_file)) {
    Objective searched = objective;
    if (!starts_.is_own_model()) {
      std::ranges::copy(assumed_limits(objective, slim_compact_network(task, heights[0])),
                        std::back_inserter(searched.hard));
      if (will_train && run_.time_limit()) {
        const double speed =
            folder_.once(training_speed_key, [&] { return kind_of(task).training_macs_per_second(); });
        searched.hard.push_back(tunable_macs(speed, *run_.time_limit(), pictures_.size()));
      }
    }
    const Stopwatch ranking;
    ranked.reserve(starts_.sources().size());
    for (const PretrainedSource& source : starts_.sources()) ranked.emplace_back(source, pictures_, heights);
    if (!settings.search.preferences.empty())
      add_preferences(searched, settings.search, ranked[0].space, task);

    const Duration& duration = run_.settings.duration;
    CutSearchSettings wanted{.resolutions = heights,
                             .max_samples = max_samples,
                             .strategy = settings.search.strategy,
                             .seed = run_.settings.seed,
                             .checkpoints = folder_.checkpoints()};
    if (run_.time_limit())
      wanted.seconds =
          std::max(duration.seconds * (will_train ? cut_search_share : 1) - ranking.seconds(), 0.1);
    if (!duration.steps.empty())
      wanted.max_samples = std::min(max_samples, duration.steps[0] / (will_train ? steps_per_sample : 1));
    const CutSearchResult result = search_cuts(ranked, pictures_, task, searched, wanted, run_.observer);
    save_search(result, {result.source->space, task, searched}, folder_);
  }

  const CutSpace space = parse_file(folder_ / finalists_file, [](const std::string& text) {
    return CutSpace::read(JsonField(parse_json(text).at("space")));
  });
  Winner winner = choose_winner({space, task, objective}, objective, settings.measuring, run_, folder_);
  folder_.record("start", space.source());
  if (will_train && !folder_.has(start_file)) {
    auto own = std::ranges::find(ranked, space.source(),
                                 [](const RankedSource& source) { return source.space.source(); });
    if (own == ranked.end())
      own =
          ranked.insert(own, {*std::ranges::find(starts_.sources(), space.source(), &PretrainedSource::name),
                              pictures_, heights});
    save_start(own->pruner, space.cut(winner.architecture));
  }
  return winner;
}

Recipe Transfer::recipe_for(const Blueprint& network, TrainingStep& training) {
  if (!folder_.has(start_file)) {
    const PretrainedSource& source = starts_.sources()[0];
    const int height = data_.task().input.height;
    const Pruner pruner = pruner_for(source, pictures_, height);
    const std::optional<Cut> cut =
        network.build ? pruner.anatomy().cut_of(network.build(data_.task(), Purpose::inference))
                      : pruner.anatomy().uncut(height);
    if (!cut)
      fail<InputError>("--from ", source.name,
                       ": this architecture is no cut of that network; leave out one of the two");
    folder_.record("start", source.name);
    save_start(pruner, *cut);
  }
  return choose_recipe(training, false, std::nullopt).value_or(Recipe());
}

void Transfer::save_start(const Pruner& pruner, const Cut& cut) const {
  Model start = pruner.backbone(cut);
  start.graph = pruner.anatomy().build(cut, {pruner.anatomy().graph().task().input, data_.task().classes});
  refit_classifier(start, pictures_);
  start.seen = pictures_.images->seen;
  save_model(start, folder_ / start_file);
}

TrialSettings Transfer::trial_settings(TrainingStep& training, const Graph& graph) const {
  TrialSettings settings{
      .recipe = training.recipe_for(graph), .seed = run_.settings.seed, .checkpoints = folder_.checkpoints()};
  settings.overrides = run_.settings.recipe;  // with what `recipe_for` has just found out about augmentation
  const Duration& whole = run_.settings.duration;
  if (run_.time_limit()) {
    settings.duration.seconds = std::min(trial_share * whole.seconds, max_trial_seconds);
  } else {
    settings.duration.steps = {std::max(
        min_trial_steps, static_cast<int>(trial_share * steps_of(whole, settings.recipe, pictures_.size())))};
  }
  return settings;
}

std::optional<Recipe> Transfer::choose_recipe(TrainingStep& training, bool int8,
                                              const std::optional<Graph>& rival) {
  const Model start = load_model(folder_ / start_file);
  TrialSettings settings = trial_settings(training, start.graph);
  const Json chosen = folder_.once(trials_key, [&] {
    settings.int8 = int8;
    if (rival) settings.rival = {*rival, training.recipe_for(*rival)};
    const auto [tuning, accuracy] = try_starts(start, pictures_, settings, run_.observer);
    if (!tuning) {
      give_up();
      return Json();
    }
    Json found{{"learning_rate", tuning->learning_rate}, {"quantises", tuning->quantises}};
    if (tuning->max_steps) found["max_steps"] = *tuning->max_steps;
    if (!starts_.is_own_model())
      found["accuracy"] = accuracy;  // which may have learnt from the held-out pictures before
    return found;
  });
  if (chosen.is_null()) return std::nullopt;
  if (chosen.contains("max_steps") && run_.settings.duration.steps.empty() &&
      run_.settings.duration.epochs == 0) {
    run_.observer.note("Longer training would only learn these photos by heart, so it ends early.");
    run_.settings.duration = {.steps = {chosen["max_steps"].get<int>()}};
  }
  return snug::recipe_for({chosen.at("learning_rate"), chosen.at("quantises")},
                          {.start = start, .learns_from_validation = true}, pictures_, settings);
}

void add_start(Summary& summary, RunFolder& folder, const Model& model) {
  const std::string start =
      folder.has_recorded("start") ? folder.once("start", {}).get<std::string>() : from_scratch;
  summary.json["start"] = start;
  if (folder.has_recorded("start")) summary.row("start", start);
  if (!model.credit.empty()) {
    summary.json["credit"] = model.credit;
    summary.row("credit", model.credit);
  }
  if (start == from_scratch || !folder.has_recorded(trials_key)) return;
  const Json trials = folder.once(trials_key, {});
  summary.json["fine_tuning"] = trials;
  if (!trials.contains("accuracy")) return;
  const Metric& metric = metric_of(model.graph.task());
  summary.json[metric.key(ScoredSplit::validation)] = trials["accuracy"];
  summary.row("validation", metric.format(trials["accuracy"]) +
                                " in a short trial; the model then learnt from those pictures too");
}

}  // namespace snug
