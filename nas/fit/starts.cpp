#include <algorithm>
#include <set>

#include <snug/nas/fit/starts.hpp>
#include <snug/nas/transfer/cut_search.hpp>
#include <snug/nn/pretrained/adaptation.hpp>
#include <snug/nn/pretrained/hub.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr const char* record_key = "pretrained";
/// On smaller pictures a pretrained network's features are no better than new ones.
constexpr int min_pretrained_pixels = 44 * 44;

bool is_long_enough_to_compare(const Duration& duration) {
  constexpr int min_seconds = 10, min_steps = 100, min_epochs = 5;
  return duration.seconds >= min_seconds || duration.epochs >= min_epochs ||
         (!duration.steps.empty() && duration.steps[0] >= min_steps);
}

}  // namespace

Starts::Starts(const FitSettings& settings, Run& run, RunFolder& folder, bool will_train)
    : Starts(run, folder) {
  const SearchOptions& search = settings.search;
  const RecipeOverrides& recipe = settings.run.recipe;
  const NetworkSize& size = search.shape.size;
  const bool names_space = !search.space.empty() || search.preset || !search.shared_weights.empty() ||
                           search.shape.blocks || search.shape.nodes || size.repeats || size.filters ||
                           size.hidden || size.embedding.width || size.embedding.words;
  if (names_space && !include_scratch_)
    fail<InputError>(
        "--from searches inside that network, so it cannot go with --space, --preset, --shared-weights or a "
        "space's sizes");
  const bool is_open = settings.run.from.empty() && !names_space && !recipe.learning_rate &&
                       !recipe.optimiser && !folder.has_begun();
  if (is_open && will_train && ranks() == 1 && is_long_enough_to_compare(run.settings.duration) &&
      run.data.looks_like_photos())
    names_ = default_sources();
}

Starts::Starts(Run& run, RunFolder& folder) : run_(run), folder_(folder) {
  const std::string& from = run.settings.from;
  if (from == from_scratch) return;
  if (folder.has_recorded(record_key)) {
    const Json recorded = folder.once(record_key, {});
    recorded.at("sources").get_to(names_);
    recorded.at("heights").get_to(heights_);
  }
  if (from.empty()) return;

  const TaskKind& kind = kind_of(run.data);
  const bool is_cut = &kind == &picture_classification();
  if (!is_cut && !std::filesystem::exists(from))
    fail<InputError>("--from ", from, ": for this data it names ", kind.traits().model_noun,
                     "'s file or run, and there is no such file");
  if (ranks() > 1) fail<InputError>("--from needs a single process; run it without mpirun");
  include_scratch_ = false;
  names_ = {from};
  const Model& model = sources()[0].model;
  if (const TaskKind& own = kind_of(model.graph.task()); &own != &kind)
    fail<InputError>("--from ", from, ": ", own.traits().model_noun, " cannot go on with this data");
  if (!is_own_model()) return;
  kind.read_data_as_for(model, run.data);
  run.data.earlier = model.seen;
  if (model.seen.empty())
    run.observer.warn(
        "The model to start from has no record of the data that it learnt from. The score is right only "
        "if it has seen none of the test split.");
  if (is_cut) return;
  continued_ = model;
  names_.clear();
  sources_.clear();
}

const std::vector<PretrainedSource>& Starts::sources() {
  const Stopwatch clock;
  while (sources_.size() < names_.size())
    sources_.push_back(load_source(names_[sources_.size()], run_.observer));
  if (run_.time_limit()) run_.forgive(clock.seconds());  // a download is not the run's time
  return sources_;
}

bool Starts::download_defaults() {
  const Stopwatch clock;
  try {
    sources();
  } catch (const DownloadError& error) {
    if (run_.time_limit()) run_.forgive(clock.seconds());
    run_.observer.note(std::string(error.what()) +
                       (sources_.empty() ? ". Training from scratch." : ". Going on without it."));
    names_.resize(sources_.size());
  }
  return !names_.empty();
}

std::vector<int> Starts::add_heights(const HeightRequest& request, const Objective& objective,
                                     std::vector<int> for_scratch) {
  const auto pixels_at = [&](int height) { return at_resolution(request.task.input, height).pixels(); };
  if (heights_.empty() && include_pretrained()) {
    if (include_scratch_ && pixels_at(request.for_pretrained.back()) < min_pretrained_pixels) names_.clear();
    if (include_pretrained() && download_defaults())
      heights_ = resolutions_for_cuts(adapted_to(sources_.back().model, request.task.input).graph, objective,
                                      request.task, request.for_pretrained);
  }
  if (!include_pretrained()) return for_scratch;

  // Where memory is short, each start gives up its smaller heights, and at last scratch makes do with a
  // cut's.
  if (!include_scratch_) for_scratch.clear();
  for (std::vector<int> for_cuts = heights_;;) {
    std::set<int> all(for_cuts.begin(), for_cuts.end());
    all.insert(for_scratch.begin(), for_scratch.end());
    double pixels = 0;
    for (const int height : all) pixels += pixels_at(height);
    if (pixels <= request.max_pixels || all.size() == 1) return {all.begin(), all.end()};
    std::vector<int>& longer = for_scratch.size() >= for_cuts.size() ? for_scratch : for_cuts;
    longer.erase(longer.begin());
  }
}

std::vector<int> Starts::heights_in(const TaskData& data) const {
  std::vector<int> heights;
  std::ranges::set_intersection(heights_, data.resolutions(), std::back_inserter(heights));
  return heights.empty() ? data.resolutions() : heights;
}

void Starts::record() const {
  if (include_pretrained()) folder_.record(record_key, {{"sources", names_}, {"heights", heights_}});
}

}  // namespace snug
