// Networks that nobody tuned for: a seed and a number give one, from each search space in turn.
#pragma once

#include <sstream>

#include "random_networks.hpp"

namespace snug {

struct Drawn {
  Graph graph;
  int batch = 1;
  std::string about;
};

/// Sides of 28 to 224 and batches of 8 to 256, with smaller batches where a step would take a peer seconds.
inline Drawn draw_workload(int number, const Random& seed) {
  Random random = seed.fork("workload").fork(number);
  std::ostringstream about;
  Drawn drawn{{}, 8 << random.below(6)};
  const auto between = [&](double minimum, double maximum) {
    return static_cast<int>(minimum * std::pow(maximum / minimum, random.uniform()));
  };
  if (number % 3 == 2) {
    const int hidden = between(48, 512), words = between(1000, 10'000);
    const RecurrentSpace space({2, 12, {hidden}});
    drawn.graph = space.build(space.uniform(random), Task::words(words), Purpose::inference);
    about << "recurrent, " << hidden << " units, " << words << " words";
  } else {
    const bool cells = number % 3 == 0;
    const int side = between(28, cells ? 64 : 225);
    const Task task{{side, side, random.chance(0.25F) ? 1 : 3}, random.between(2, 100)};
    if (cells) {
      const CellSpace space({.size = {random.between(1, 2), between(6, 37)}});
      drawn.graph = space.build(space.uniform(random), task, Purpose::inference);
    } else {
      const Objective budget{host_device(), {{resources::macs(), 1e3 * side * between(15, 300)}}};
      const CompactSpace space(compact_space_around(budget, task, {side}));
      drawn.graph =
          space.build(fill_budget({space, task, budget}, space.uniform(random)), task, Purpose::inference);
    }
    about << (cells ? "cells, " : "compact, ") << side << " px";
  }
  const std::int64_t macs = count(drawn.graph).macs, in_a_step = macs * (number % 3 == 2 ? 35 : 1);
  while (drawn.batch > 8 && drawn.batch * in_a_step > 3'000'000'000) drawn.batch /= 2;
  about.precision(3);
  about << ", " << static_cast<double>(macs) / 1e6 << "M MACs, batch " << drawn.batch;
  drawn.about = about.str();
  return drawn;
}

}  // namespace snug
