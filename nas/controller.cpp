#include <algorithm>
#include <cmath>
#include <map>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nas/controller.hpp>

namespace snug {
namespace {

constexpr float impossible = -1e4F;  // a logit whose probability is zero

}  // namespace

Controller::Numbering::Numbering(const SearchSpace& space) {
  std::map<std::string, int> widest, first;
  for (const Decision& decision : space.decisions()) {
    widest[decision.kind] = std::max(widest[decision.kind], decision.size());
    for (const int anchor : decision.anchors) fixed_inputs = std::max(fixed_inputs, -anchor);
  }
  for (const auto& [kind, count] : widest) first[kind] = std::exchange(options, options + count);
  for (const Decision& decision : space.decisions()) first_option.push_back(first[decision.kind]);
}

Controller::Controller(const SearchSpace& space, const ControllerSettings& settings, Random random)
    : space_(space),
      settings_(settings),
      numbering_(space),
      parameters_(random),
      // Large, so that the steps differ from the start. Otherwise they all follow the first that learns.
      decision_embedding_(parameters_, "decision", static_cast<int>(space.decisions().size()), settings.units,
                          2),
      option_embedding_(parameters_, "option", numbering_.options + 1,
                        settings.units),  // the last is "start"
      fixed_anchors_(parameters_, "anchor", numbering_.fixed_inputs, settings.units),
      lstm_(parameters_, "lstm", settings.units, settings.units),
      head_(parameters_, "head", settings.units, numbering_.options),
      key_(parameters_, "key", settings.units, settings.units),
      query_(parameters_, "query", settings.units, settings.units),
      attention_(parameters_, "attention", settings.units, 1),
      optimiser_({.method = Method::adam, .max_gradient_norm = 5}) {}

/// [steps from `first_step` on, 1, units]
Variable Controller::inputs(const Path& path, int first_step) const {
  const Variable x =
      decision_embedding_({path.decisions.begin() + first_step, path.decisions.end()}) +
      option_embedding_({path.previous_options.begin() + first_step, path.previous_options.end()});
  return reshape(x, {x.size(0), 1, settings_.units});
}

/// From `hidden`, [steps or more, units], to [steps from `first_step` on, the most options among them].
Variable Controller::log_probabilities(const Path& path, const Variable& hidden, int first_step) const {
  const int steps = static_cast<int>(path.decisions.size()) - first_step;
  const auto decision_at = [&](int step) -> const Decision& {
    return space_.decisions()[path.decisions[step]];
  };
  int width = 0;
  for (int step = first_step; step < first_step + steps; ++step)
    width = std::max(width, decision_at(step).size());

  // Each list of scores starts with a filler, and a layout picks every row's options from it.
  std::vector<int> head_layout(static_cast<std::size_t>(steps) * width, 0), attention_layout = head_layout;
  std::vector<int> queries, anchors;
  for (int row = 0; row < steps; ++row) {
    const Decision& decision = decision_at(first_step + row);
    const int first_score =
        1 + row * numbering_.options + numbering_.first_option[path.decisions[first_step + row]];
    for (int option = 0; option < decision.size(); ++option)
      head_layout[row * width + option] = first_score + option;
    for (int option = 0; const int anchor : decision.anchors) {
      const auto step = std::ranges::lower_bound(path.decisions, anchor) - path.decisions.begin();
      anchors.push_back(anchor < 0 ? -1 - anchor : numbering_.fixed_inputs + static_cast<int>(step));
      queries.push_back(row);
      attention_layout[row * width + option++] = static_cast<int>(queries.size());
    }
  }
  const auto laid_out = [](float filler, const Variable& scores, std::vector<int>& layout) {
    return take(concatenate({Variable(Tensor::full({1}, filler)), flatten(scores, 0)}, 0), std::move(layout));
  };

  const Variable current = narrow(hidden, 0, first_step, steps);
  Variable logits = laid_out(impossible, head_(current), head_layout);
  if (!queries.empty()) {
    const Variable nodes = concatenate({fixed_anchors_.table(), narrow(hidden, 0, 0, first_step + steps)}, 0);
    const Variable match = key_(take(nodes, std::move(anchors))) + take(query_(current), std::move(queries));
    logits = logits + laid_out(0, attention_(tanh(match)), attention_layout);
  }
  return log_softmax(reshape(logits, {steps, width}));
}

Architecture Controller::sample(Random random) {
  const NoGradient no_gradient;
  const Variable hidden(
      Tensor::uninitialised({static_cast<int>(space_.decisions().size()), settings_.units}));
  LstmState state = lstm_.zero_state(1);
  Path path;
  int previous = numbering_.options;
  return space_.choose([&](int decision) {
    const int step = static_cast<int>(path.decisions.size());
    path.decisions.push_back(decision);
    path.previous_options.push_back(previous);
    state = lstm_(inputs(path, step), state).last;
    hidden.value().narrow(0, step, 1).assign(state.hidden.value());
    const int option = random.pick(log_probabilities(path, hidden, step).value().values());
    previous = numbering_.first_option[decision] + option;
    return option;
  });
}

Controller::Score Controller::score(const Architecture& architecture) const {
  Path path;
  std::vector<int> chosen;
  for (int decision = 0, previous = numbering_.options; decision < std::ssize(architecture.choices);
       ++decision) {
    const int option = architecture.choices[decision];
    if (option == Architecture::not_made) continue;
    path.decisions.push_back(decision);
    path.previous_options.push_back(std::exchange(previous, numbering_.first_option[decision] + option));
    chosen.push_back(option);
  }
  const int steps = static_cast<int>(chosen.size());
  const Variable hidden =
      reshape(lstm_(inputs(path, 0), lstm_.zero_state(1)).hidden, {steps, settings_.units});
  const Variable log_p = log_probabilities(path, hidden, 0);
  for (int step = 0; step < steps; ++step) chosen[step] += step * log_p.size(1);
  return {sum(take(flatten(log_p, 0), std::move(chosen))),
          sum(exp(log_p) * log_p) * (settings_.mean_entropy ? -1 / static_cast<float>(steps) : -1)};
}

void Controller::learn(std::span<const Episode> episodes) {
  const float share = 1 / static_cast<float>(episodes.size());
  float mean_reward = 0;
  for (const Episode& episode : episodes) mean_reward += share * episode.reward;
  const float baseline = baseline_.value_or(mean_reward);
  float mean_entropy = 0;
  for (const Episode& episode : episodes) {
    const auto [log_probability, entropy] = score(episode.architecture);
    mean_entropy += share * entropy.value().item();
    Variable gain = log_probability * (episode.reward - baseline);
    if (settings_.entropy_weight != 0) gain = gain + entropy * settings_.entropy_weight;
    (gain * -share).backward();
  }
  optimiser_.step(parameters_, settings_.learning_rate);
  entropy_ = mean_entropy;
  baseline_ = std::lerp(mean_reward, baseline,
                        std::pow(settings_.baseline_decay, static_cast<float>(episodes.size())));
}

void Controller::imitate(std::span<const Architecture> examples) {
  for (const Architecture& example : examples)
    (score(example).log_probability * (-1 / static_cast<float>(examples.size()))).backward();
  optimiser_.step(parameters_, settings_.learning_rate);
}

void Controller::keep(const State& state) {
  state("parameters", parameters_);
  state("optimiser", optimiser_);
  state("baseline", baseline_);
  state("entropy", entropy_);
}

}  // namespace snug
