#include <snug/nas/evolution.hpp>

namespace snug {
namespace {

constexpr int population_size = 40, min_parents = 10, tournament_size = 5;

}  // namespace

Architecture Evolution::sample(Random random) {
  const int members = static_cast<int>(population_.size());
  if (members == 0 || (members < min_parents && random.chance(0.5F))) return space_.uniform(random);
  const Episode* parent = &population_[random.below(members)];
  for (int rival = 1; rival < tournament_size; ++rival) {
    if (const Episode& other = population_[random.below(members)]; other.reward > parent->reward)
      parent = &other;
  }
  const Chooser any = [&](int decision) { return random.below(space_.decisions()[decision].size()); };
  Architecture child = parent->architecture;
  for (int changes = random.between(1, 3), tries = 0; changes > 0 && tries < 1000; ++tries) {
    const int decision = random.below(static_cast<int>(child.choices.size())), option = any(decision);
    if (child.choices[decision] == Architecture::not_made || child.choices[decision] == option) continue;
    child = space_.vary(child, decision, option, any);
    --changes;
  }
  return child;
}

void Evolution::learn(std::span<const Episode> episodes) {
  float sum = 0, scored = 0;
  for (const Episode& episode : episodes) {
    if (!episode.scored) continue;
    sum += episode.reward;
    ++scored;
  }
  for (const Episode& episode : episodes) {
    if (episode.scored) population_.push_back({episode.architecture, episode.reward - sum / scored});
    if (population_.size() > population_size) population_.pop_front();
  }
}

}  // namespace snug
