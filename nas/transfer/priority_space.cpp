#include <algorithm>

#include <snug/nas/transfer/cut_fitter.hpp>
#include <snug/nas/transfer/priority_space.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

const std::map<std::string, float> priority_options{
    {"narrow", 0.33F}, {"usual", 1}, {"spare", 3}, {"skip", 0}};

/// A block whose loss changes the network's outputs by more than this share of their variance is not offered
/// for skipping. The fitter still skips it where nothing else is left.
constexpr float max_harm_to_skip = 0.15F;

}  // namespace

std::optional<Cut> Proposal::fitted(const Task& task, const Objective& objective) const {
  RankedSource& source = *outline.source;
  const Anatomy& anatomy = source.pruner.anatomy();
  Cut cut = anatomy.uncut(outline.resolution);
  cut.stop = outline.stop;
  if (source.is_own && priorities.empty() && objective.fits(objective.costs(anatomy.build(cut, task))))
    return cut;

  if (source.harms.empty()) source.harms = source.pruner.estimate_harms();
  std::vector<float> by_group;
  for (const ChannelGroup& group : anatomy.groups()) {
    const auto own = priorities.find(anatomy.graph()[group.first_layer].name);
    by_group.push_back(own == priorities.end() ? 1 : own->second);
    if (by_group.back() > 0) continue;
    if (group.residual_sum && *group.residual_sum <= cut.stop) {
      cut.widths[by_group.size() - 1] = 0;
    } else {
      by_group.back() = 1;
    }
  }
  const CutFitter fitter(anatomy, source.harms, by_group, task, objective);
  const std::optional<Cut> shrunk = fitter.shrunk(cut);
  return shrunk ? std::optional(fitter.grown(*shrunk)) : std::nullopt;
}

PrioritySpace::PrioritySpace(std::vector<Outline> outlines, const Objective& objective)
    : outlines_(std::move(outlines)), objective_(objective) {
  declare(
      {.name = "outline", .kind = "outline", .options = numbered(0, static_cast<int>(outlines_.size()) - 1)});
  for (const Outline& outline : outlines_) {
    const Anatomy& anatomy = outline.source->pruner.anatomy();
    for (int index = 0; index < std::ssize(anatomy.groups()); ++index) {
      const ChannelGroup& group = anatomy.groups()[index];
      const std::string& name = anatomy.graph()[group.first_layer].name;  // networks of one family share it
      if (group.first_layer > outline.stop || group.enclosing ||
          std::ranges::count(decisions(), name, &Decision::name) > 0)
        continue;
      Decision decision{.name = name, .kind = name, .options = {"narrow", "usual", "spare"}};
      if (group.residual_sum && outline.source->harms.at(index)[0] <= max_harm_to_skip)
        decision.options.emplace_back("skip");
      declare(decision);
    }
  }
}

Proposal PrioritySpace::proposal(const Architecture& architecture) const {
  Proposal proposal{outlines_.at(chosen_index(architecture, "outline"))};
  for (const Decision& decision : std::span(decisions()).subspan(1))
    proposal.priorities[decision.name] = priority_options.at(chosen(architecture, decision.name));
  return proposal;
}

Graph PrioritySpace::build(const Architecture& architecture, const Task& task, Purpose /*purpose*/) const {
  const Proposal wanted = proposal(architecture);
  const std::optional<Cut> cut = wanted.fitted(task, objective_);
  if (!cut) fail("no cut with this outline meets the limits");
  return wanted.outline.source->pruner.anatomy().build(*cut, task);
}

}  // namespace snug
