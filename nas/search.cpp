#include <algorithm>
#include <memory>
#include <numeric>
#include <set>

#include <snug/nas/search.hpp>
#include <snug/nn/training_plan.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

constexpr int finalists = 16, random_baselines = 11;

/// The batches on which each finalist is scored: more after a longer search.
int closing_batches(double steps) { return static_cast<int>(std::clamp(steps / 200, 1.0, 20.0)); }

/// To a group that was scored on the same examples.
void hand_out_rewards(std::span<Candidate> group, const Problem& problem, double constant) {
  const auto median_of = [&](const auto& value) {
    std::vector<double> values;
    for (const Candidate& candidate : group) {
      if (candidate.proxy_score) values.push_back(value(candidate));
    }
    return values.empty() ? 0 : median(values);
  };
  if (constant == 0)
    constant = std::pow(median_of([](const Candidate& c) { return c.proxy_score.value_or(0); }), 2);
  float lowest = 0;
  for (Candidate& candidate : group) {
    if (!candidate.proxy_score) continue;
    const double score = *candidate.proxy_score;
    candidate.reward = static_cast<float>(
        problem.objective.reward(candidate.costs, problem.task.text ? constant / (score * score) : score));
    lowest = std::min(lowest, candidate.reward);
  }
  const auto typical = static_cast<float>(median_of([](const Candidate& c) { return c.reward; }));
  for (Candidate& candidate : group) {
    if (candidate.exploded) candidate.reward = lowest;
    candidate.lead = candidate.reward - typical;
  }
}

class Search {
 public:
  Search(const Problem& problem, const Dataset& data, const SearchSettings& settings,
         const SearchObserver& observer)
      : problem_(problem),
        data_(data),
        settings_(settings),
        observer_(observer),
        known_fit_(find_fitting(problem)),
        random_(settings.seed),
        learner_(new_learner()),
        sizes_(learner_->sizes()),
        strategy_(new_strategy()) {}

  SearchResult run() {
    Pace pace = plan();
    for (int round = 0; round < pace.rounds(); ++round) {
      const int steps = pace.begin_round();
      const bool warming_up = round < std::lround(settings_.warm_up * pace.rounds());
      const float loss = train_weights(pace, steps, warming_up);
      const std::size_t first = result_.candidates.size();
      if (!warming_up) train_strategy(round, pace.rounds(), steps);
      if (observer_.on_round) observer_.on_round(round, loss, std::span(result_.candidates).subspan(first));
    }
    choose_winner();
    result_.round_steps = pace.steps_taken();
    result_.step_ms = median(step_ms_);
    return std::move(result_);
  }

 private:
  std::unique_ptr<Learner> new_learner() const {
    auto learner = Learner::make(data_, settings_.recipe,
                                 {.mode = Mode::shared, .activation_bytes = settings_.activation_bytes},
                                 random_.fork("learner"));
    if (const std::optional<Graph> envelope = problem_.space.envelope(problem_.task))
      learner->parameters().reserve(*envelope);
    return learner;
  }

  std::unique_ptr<Strategy> new_strategy() const {
    if (settings_.strategy == StrategyKind::random) return std::make_unique<RandomStrategy>(problem_.space);
    return std::make_unique<Controller>(problem_.space, settings_.controller, random_.fork("controller"));
  }

  Graph proxy(const Architecture& architecture) const {
    return problem_.space.build(architecture, problem_.task, Purpose::proxy);
  }

  double episodes_per_step() const {
    if (settings_.episodes_per_epoch == 0) return 1;
    return static_cast<double>(settings_.episodes_per_epoch) / sizes_.steps_per_epoch;
  }

  double reward_in_steps() const {
    return sizes_.example_in_steps * std::min(sizes_.scoring_examples, sizes_.validation_examples);
  }

  Pace plan() const {
    const double reward = reward_in_steps();
    const auto trial_step = [this, trial = std::shared_ptr(new_learner())] {
      trial->step(proxy(sample_fitting(problem_, known_fit_, random_.fork("trial").fork(trial->steps()), 10)),
                  {});
    };
    return {
        settings_.duration,
        sizes_.steps_per_epoch,
        {trial_step, 1 + reward * episodes_per_step(),
         [=](double steps) { return reward * closing_batches(steps) * (2 * finalists + random_baselines); }},
        static_cast<int>(std::lround(Pace::least_rounds / (1 - settings_.warm_up)))};
  }

  /// Weights that only serve what breaks a limit are not worth a step.
  Architecture from_strategy(const Random& random) const {
    for (int attempt = 0; attempt < 10; ++attempt) {
      if (Architecture drawn = strategy_->sample(random.fork(attempt));
          problem_.objective.fits(problem_.costs(drawn)))
        return drawn;
    }
    return sample_fitting(problem_, known_fit_, random, 10);
  }

  /// Each step trains one sampled path. Returns the mean loss.
  float train_weights(const Pace& pace, int steps, bool warming_up) {
    float loss_sum = 0;
    int learned = 0;
    for (int step = 0; step < steps; ++step) {
      const Stopwatch clock;
      const Random random = random_.fork("path").fork(learner_->steps());
      known_fit_ = warming_up ? sample_fitting(problem_, known_fit_, random, 10) : from_strategy(random);
      Position position = pace.position(step);
      if (const float loss = learner_->step(proxy(known_fit_), position); std::isnan(loss)) {
        ++result_.exploded_steps;
      } else {
        loss_sum += loss;
        ++learned;
      }
      step_ms_.push_back(1000 * clock.seconds());
      if (!warming_up)
        position.round = std::lerp(std::floor(position.round), position.round, weights_share());
      if (observer_.on_progress) observer_.on_progress(position, learner_->steps());
    }
    return loss_sum / static_cast<float>(learned);
  }

  /// Of a round's time, for showing progress.
  double weights_share() const { return 1 / (1 + reward_in_steps() * episodes_per_step()); }

  void train_strategy(int round, int rounds, int steps) {
    const int updates = std::max(
        1, static_cast<int>(std::lround(steps * episodes_per_step() / settings_.episodes_per_update)));
    for (int update = 0; update < updates; ++update) {
      const Random random = random_.fork("turn").fork(round).fork(update);
      std::vector<int> examples = all_examples();
      random.fork("pictures").shuffle(examples);
      examples.resize(std::min(sizes_.scoring_examples, sizes_.validation_examples));

      std::vector<Architecture> sampled;
      sampled.reserve(settings_.episodes_per_update);
      for (int episode = 0; episode < settings_.episodes_per_update; ++episode)
        sampled.push_back(strategy_->sample(random.fork(episode)));
      std::vector<Episode> episodes;
      for (const Candidate& candidate : assess(sampled, round, examples)) {
        episodes.push_back({candidate.architecture, candidate.reward});
        result_.candidates.push_back(candidate);
      }
      strategy_->learn(episodes);
      const double done = std::lerp(weights_share(), 1, (update + 1.0) / updates);
      if (observer_.on_progress) observer_.on_progress({round + done, rounds}, learner_->steps());
    }
  }

  std::vector<int> all_examples() const {
    std::vector<int> examples(sizes_.validation_examples);
    std::iota(examples.begin(), examples.end(), 0);
    return examples;
  }

  /// All see the same examples, so that their differences are the architectures'.
  std::vector<Candidate> assess(const std::vector<Architecture>& architectures, int round,
                                std::span<const int> examples) {
    std::vector<Candidate> group;
    for (const Architecture& architecture : architectures) {
      const auto twin = std::ranges::find(group, architecture, &Candidate::architecture);
      group.push_back(twin != group.end() ? *twin : assess(architecture, round, examples));
    }
    hand_out_rewards(group, problem_, settings_.perplexity_constant);
    return group;
  }

  Candidate assess(const Architecture& architecture, int round, std::span<const int> examples) {
    Candidate candidate{architecture, round, problem_.costs(architecture)};
    candidate.fits = problem_.objective.fits(candidate.costs);
    if (!candidate.fits) return candidate;  // the reward is zero whatever the score
    const float score = learner_->score(proxy(architecture), examples);
    candidate.exploded = !std::isfinite(score);
    if (!candidate.exploded) candidate.proxy_score = score;
    return candidate;
  }

  bool has_latency_limit() const { return problem_.objective.latency_limit() != nullptr; }

  /// The best of the latest rounds, since older rewards came from weaker weights. Random ones fill any gap.
  std::set<Architecture> pick_finalists() const {
    std::vector<const Candidate*> ranked;
    for (const Candidate& candidate : result_.candidates) {
      if (candidate.proxy_score) ranked.push_back(&candidate);
    }
    const int last_round = result_.candidates.back().round;
    std::ranges::stable_sort(
        ranked, {}, [&](const Candidate* c) { return std::pair((last_round - c->round) / 3, -c->lead); });
    std::set<Architecture> picked;
    for (auto next = ranked.begin(); next != ranked.end() && picked.size() < finalists; ++next)
      picked.insert((*next)->architecture);
    const double of_best = ranked.empty() ? 0 : ranked[0]->costs.latency_ms.value_or(0);
    for (const double share : {0.85, 0.7, 0.55, 0.4}) {
      const auto quick = std::ranges::find_if(
          ranked, [&](const Candidate* c) { return c->costs.latency_ms < share * of_best; });
      if (has_latency_limit() && quick != ranked.end()) picked.insert((*quick)->architecture);
    }
    for (auto gap = std::ssize(picked); gap < finalists; ++gap) {
      picked.insert(sample_fitting(problem_, known_fit_, random_.fork("finalist").fork(gap)));
    }
    return picked;
  }

  /// One batch is a noisy judge, so the finalists are scored again, all on the same examples. The best of
  /// many scores is flattering, so the figures to report then come from other examples.
  void choose_winner() {
    const std::vector<int> all = all_examples();
    const int round = result_.candidates.back().round;
    const int count = std::clamp(sizes_.validation_examples / 2, 1,
                                 sizes_.scoring_examples * closing_batches(learner_->steps()));
    const std::span<const int> to_choose = std::span(all).first(count),
                               to_report = std::span(all).last(count);

    const std::set<Architecture> picked = pick_finalists();
    std::vector<Candidate> scored = assess({picked.begin(), picked.end()}, round, to_choose);
    std::erase_if(scored, [](const Candidate& finalist) { return finalist.exploded; });
    std::ranges::stable_sort(scored, std::greater(), &Candidate::reward);
    if (has_latency_limit()) scored.push_back({problem_.least(resources::latency())});
    for (const Candidate& finalist : scored) {
      if (Candidate again = assess(finalist.architecture, round, to_report); again.proxy_score)
        result_.finalists.push_back(std::move(again));
    }
    if (result_.finalists.empty())
      fail<std::runtime_error>("every finalist's state exploded; try a lower rate");

    std::vector<double> scores;
    for (int i = 0; i < random_baselines; ++i) {
      const Architecture drawn = sample_fitting(problem_, known_fit_, random_.fork("baseline").fork(i));
      if (const std::optional<float> score = assess(drawn, round, to_report).proxy_score)
        scores.push_back(*score);
    }
    if (!scores.empty()) result_.random_proxy_score = static_cast<float>(median(scores));
  }

  const Problem& problem_;
  const Dataset& data_;
  const SearchSettings& settings_;
  const SearchObserver& observer_;
  Architecture known_fit_;
  Random random_;
  std::unique_ptr<Learner> learner_;
  Learner::Sizes sizes_;
  std::unique_ptr<Strategy> strategy_;
  std::vector<double> step_ms_;
  SearchResult result_;
};

}  // namespace

SearchSettings short_search(const MapShape& pictures) {
  SearchSettings settings = paper_cnn_search();
  settings.recipe.epochs = 10;
  settings.recipe.schedule = {.peak = 0.1, .warm_up = 0.05};
  settings.recipe.augmentation = short_recipe(pictures).augmentation;

  settings.episodes_per_epoch = 0;
  return settings;
}

SearchSettings paper_cnn_search() {
  return {
      .recipe = {.batch = 128,
                 .epochs = 150,  // ENAS's, which ends the fourth cosine; Cassimon et al. give none
                 .optimiser = {.decay = 1e-4F, .clip = 0.25F},
                 .schedule = {.curve = Schedule::Curve::restarts, .peak = 0.05, .floor = 0.001, .period = 10},
                 .augmentation = {.shift = 4, .flip = true},
                 .start = Start::identity},
      .episodes_per_epoch = 400};
}

SearchSettings short_text_search() {
  SearchSettings settings{short_text_recipe()};
  settings.recipe.epochs = 4;
  settings.recipe.batch = 64;
  return settings;
}

SearchSettings paper_rnn_search() {
  SearchSettings settings{short_text_recipe()};
  settings.recipe.batch = 64;
  settings.recipe.epochs = 150;  // this and the episodes are ENAS's
  settings.recipe.optimiser = {.method = Method::momentum, .momentum = 0, .decay = 1e-7F, .clip = 0.25F};
  settings.recipe.schedule = {.curve = Schedule::Curve::constant,
                              .peak = 4};  // at ENAS's 20, cells that nothing normalises diverge
  settings.controller.entropy_weight = 1e-4F;
  settings.episodes_per_epoch = 2000;
  settings.perplexity_constant = 80;
  return settings;
}

Graph largest_proxy(const Problem& problem) {
  if (std::optional<Graph> envelope = problem.space.envelope(problem.task)) return std::move(*envelope);
  const auto proxy = [&](const Architecture& architecture) {
    return problem.space.build(architecture, problem.task, Purpose::proxy);
  };
  return proxy(descend(problem.space, [&](const Architecture& architecture) {
    const Graph graph = proxy(architecture);
    const std::int64_t saved = TrainingPlan(graph, 1, std::numeric_limits<std::int64_t>::max()).saved_bytes;
    return 1 / static_cast<double>(saved + peak_activations(graph));
  }));
}

SearchResult search(const Problem& problem, const Dataset& data, const SearchSettings& settings,
                    const SearchObserver& observer) {
  return Search(problem, data, settings, observer).run();
}

}  // namespace snug
