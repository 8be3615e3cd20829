#include <algorithm>

#include <snug/nas/trials.hpp>
#include <snug/nn/ranks.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

std::vector<Rung> trial_rungs(const SearchSettings& settings, double shared_steps) {
  constexpr int min_steps = 40;
  std::vector<Rung> rungs;
  for (Rung rung{settings.trials, static_cast<int>(shared_steps * settings.trial_share)}; rung.finalists > 1;
       rung = {divide_up(rung.finalists, 3), 3 * rung.steps}) {
    if (rung.steps >= min_steps) rungs.push_back(rung);
  }
  return rungs;
}

void try_finalists(std::span<Candidate> finalists, const std::vector<Rung>& rungs, const Problem& problem,
                   const Dataset& data, const SearchSettings& settings, const SearchObserver& observer) {
  if (finalists.size() < 2) return;
  int steps_before = 0, all_steps = 0;
  const auto on_step = [&](const Position&, int steps, float) {
    if (observer.on_trial_step)
      observer.on_trial_step(1.0 * (steps_before + steps) / all_steps, steps_before + steps);
  };
  const auto entrants = [&](const Rung& rung) {
    return finalists.first(std::min<std::size_t>(rung.finalists, finalists.size()));
  };
  for (const Rung& rung : rungs) all_steps += static_cast<int>(entrants(rung).size()) * rung.steps;

  for (const Rung& rung : rungs) {
    // One for each rank at a time. A checkpoint has the leader's, which is the first that is not done.
    for (std::span<Candidate> left = entrants(rung); !left.empty();) {
      const bool done = left[0].trial_steps >= rung.steps;
      const std::span<Candidate> wave = left.first(std::min<std::size_t>(done ? 1 : ranks(), left.size()));
      const std::vector<float> scores = share_out(done ? 0 : static_cast<int>(wave.size()), [&](int i) {
        const Graph graph = problem.space.build(wave[i].architecture, problem.task, Purpose::inference);
        const TrainingSettings training{.recipe = settings.trial_recipe,
                                        .duration = {.steps = {rung.steps}},
                                        .seed = settings.seed,
                                        .checkpoints = i == 0 ? settings.checkpoints : nullptr};
        return train(graph, data, training, {on_step, {}, observer.on_setback}).validation;
      });
      for (std::size_t i = 0; i < scores.size(); ++i) {
        wave[i].trial_score = scores[i];
        wave[i].trial_steps = rung.steps;
        if (observer.on_trial) observer.on_trial(wave[i]);
      }
      steps_before += static_cast<int>(wave.size()) * rung.steps;
      left = left.subspan(wave.size());
    }
    if (finalists[0].trial_steps > rung.steps) continue;  // a resumed run is past this rung
    hand_out_rewards(entrants(rung), problem, settings.reward_scale, &Candidate::trial_score);
    std::ranges::stable_sort(entrants(rung), std::greater(), &Candidate::reward);
  }
}

}  // namespace snug
