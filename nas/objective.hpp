// What a search rewards: equations 1 to 3 and 5 of Cassimon et al.
#pragma once

#include <snug/nas/device.hpp>

namespace snug {

enum class Unit { count, bytes, milliseconds };

/// Something that a network uses.
struct Resource {
  std::string name;
  Unit unit;
  std::function<double(const Costs&)> used;
};

namespace resources {
Resource latency();
Resource ram();
Resource flash();
Resource parameters();
Resource macs();
}  // namespace resources

/// A hard constraint: used + epsilon <= limit, with epsilon = margin * limit.
struct Limit {
  Resource resource;
  double limit = 0, margin = 0;

  double allowed() const { return limit * (1 - margin); }
  bool holds(const Costs& costs) const { return resource.used(costs) <= allowed(); }
};

struct SoftConstraint {
  double weight = 1;
  std::function<double(const Costs&, double proxy_score)> value;
};

SoftConstraint performance(double weight);
/// Equation 5: the room that the weights leave in the first, the first two and all three cache levels,
/// weighted by 1/3, 1/2 and 1. Negative for a network that does not fit them.
SoftConstraint cache_room(double weight, const Device& device);

struct Objective {
  Device device;
  std::vector<Limit> hard;
  std::vector<SoftConstraint> soft{performance(1)};

  /// Null if there is none.
  const Limit* latency_limit() const;
  bool fits(const Costs& costs) const;
  /// Equation 1: the product of the hard constraints times the weighted sum of the soft ones.
  double reward(const Costs& costs, double proxy_score) const;
};

}  // namespace snug
