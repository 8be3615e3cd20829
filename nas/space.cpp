#include <algorithm>
#include <charconv>
#include <numeric>

#include <snug/nas/space.hpp>
#include <snug/nn/named_models.hpp>
#include <snug/nn/train/state.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

void Architecture::keep(const State& state) { state("choices", choices); }

int SearchSpace::declare(Decision decision) {
  const int index = static_cast<int>(decisions_.size());
  if (decision.options.empty() || decision.needs >= index) {
    fail("decision '", decision.name, "' needs options, and can depend only on an earlier decision");
  }
  index_by_name_.emplace(decision.name, index);
  decisions_.push_back(std::move(decision));
  return index;
}

int SearchSpace::chosen_index(const Architecture& architecture, const std::string& decision) const {
  const auto found = index_by_name_.find(decision);
  if (found == index_by_name_.end()) fail("this space has no decision '", decision, "'");
  const int option = architecture.choices.at(found->second);
  if (option == Architecture::not_made) fail("this architecture does not make the decision '", decision, "'");
  return option;
}

const std::string& SearchSpace::chosen(const Architecture& architecture, const std::string& decision) const {
  const int option = chosen_index(architecture, decision);
  return decisions_[index_by_name_.at(decision)].options.at(option);
}

int SearchSpace::chosen_number(const Architecture& architecture, const std::string& decision) const {
  const std::string& text = chosen(architecture, decision);
  int number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *rest != '\0')
    fail("decision '", decision, "' chose '", text, "', which is no whole number");
  return number;
}

Baseline SearchSpace::baseline(const Graph& winner, const Task& task) const {
  return kind_of(task).baseline(winner);
}

Blueprint SearchSpace::blueprint(const Architecture& architecture, const NetworkSize& size,
                                 const std::optional<InputShape>& input) const {
  size.require_none("a network of the space '" + registered_name() + "'");
  return {.build = [this, architecture](const Task& task,
                                        Purpose purpose) { return build(architecture, task, purpose); },
          .input = input ? InputOptions::of(*input) : InputOptions{}};
}

Architecture SearchSpace::choose(const Chooser& chooser) const {
  Architecture architecture;
  std::vector<int>& choices = architecture.choices;
  for (const Decision& decision : decisions_) {
    const bool made = decision.needs < 0 || choices[decision.needs] >= decision.needs_option;
    const int option = made ? chooser(static_cast<int>(choices.size())) : Architecture::not_made;
    if (made && (option < 0 || option >= decision.size()))
      fail("decision '", decision.name, "' has no option ", option);
    choices.push_back(option);
  }
  return architecture;
}

Architecture SearchSpace::uniform(Random random) const {
  return choose([&](int decision) { return random.below(decisions_[decision].size()); });
}

Architecture SearchSpace::largest() const {
  return choose([&](int decision) { return decisions_[decision].size() - 1; });
}

Architecture SearchSpace::vary(const Architecture& parent, int decision, int option,
                               const Chooser& rest) const {
  return choose([&](int index) {
    if (index == decision) return option;
    return parent.choices[index] == Architecture::not_made ? rest(index) : parent.choices[index];
  });
}

std::string SearchSpace::describe(const Architecture& architecture) const {
  std::string text;
  for (std::size_t i = 0; const int option : architecture.choices) {
    const Decision& decision = decisions_[i++];
    if (option != Architecture::not_made)
      text += (text.empty() ? "" : ", ") + decision.name + " " + decision.options[option];
  }
  return text;
}

std::vector<std::string> SearchSpace::numbered(const std::vector<int>& numbers) {
  std::vector<std::string> names;
  names.reserve(numbers.size());
  for (const int number : numbers) names.push_back(std::to_string(number));
  return names;
}

std::vector<std::string> SearchSpace::numbered(int first, int last) {
  std::vector<int> numbers(last - first + 1);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbered(numbers);
}

bool SearchSpace::has_sizes() const {
  return std::ranges::any_of(
      decisions_, [](const Decision& decision) { return decision.order != Decision::Size::unordered; });
}

}  // namespace snug
