// How well shared weights rank the compact space: Kendall's tau between proxy scores and short training from
// scratch, over random candidates that use 80% to 100% of a budget. All scores are on the validation data.
//
//   snug_ranking DATA PARAMETERS MACS SEARCH_STEPS TRAINING_STEPS [SEED]
#include <cmath>
#include <iostream>
#include <numeric>
#include <set>

#include <snug/nas/search.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/tuning.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr std::size_t candidates = 40;

/// Tau-b, which allows for ties.
double kendall(const std::vector<double>& a, const std::vector<double>& b) {
  double agreement = 0, pairs_a = 0, pairs_b = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const int in_a = (a[i] > a[j]) - (a[i] < a[j]), in_b = (b[i] > b[j]) - (b[i] < b[j]);
      agreement += in_a * in_b;
      pairs_a += std::abs(in_a);
      pairs_b += std::abs(in_b);
    }
  }
  return agreement / std::sqrt(pairs_a * pairs_b);
}

void run(const std::vector<std::string>& arguments) {
  const ImageSet pictures = load_images(arguments.at(0), Split::train);
  const TrainingData data = hold_out_validation(pictures);
  const Task task{pictures.shape, static_cast<int>(pictures.classes.size())};
  const Objective objective{host_device(),
                            {{resources::parameters(), std::stod(arguments.at(1))},
                             {resources::macs(), std::stod(arguments.at(2))}}};
  const CompactSpace space(compact_space_around(objective, task, {task.input.height}));
  const Problem problem{space, task, objective};

  SearchSettings settings = compact_search(task.input, data.train.size());
  settings.duration = {.steps = {std::stoi(arguments.at(3))}};
  settings.seed = arguments.size() > 5 ? std::stoull(arguments[5]) : 0;
  settings.trials = 0;
  ParameterStore shared(Random(0));
  shared.adopt(search(problem, data, settings).shared_weights);

  std::set<Architecture> drawn;
  const Architecture known = find_fitting(problem);
  for (int i = 0; drawn.size() < candidates; ++i) {
    const Architecture architecture =
        sample_fitting(problem, known, Random(settings.seed).fork("ranking").fork(i));
    if (objective.fullness(problem.costs(architecture)) >= 0.8) drawn.insert(architecture);
  }

  std::vector<Graph> graphs;
  std::vector<double> proxy, macs, parameters, trained(candidates);
  std::vector<int> examples(data.validation.size());
  std::iota(examples.begin(), examples.end(), 0);
  for (const Architecture& architecture : drawn) {
    const Graph& graph = graphs.emplace_back(space.build(architecture, task, Purpose::inference));
    proxy.push_back(tuned_score(graph, shared.values_for(graph), data, settings.trial_recipe,
                                tuning_steps(settings.duration.steps[0]), examples));
    macs.push_back(static_cast<double>(count(graph).macs));
    parameters.push_back(static_cast<double>(count(graph).parameters));
  }
  const TrainingSettings training{
      settings.trial_recipe, {.steps = {std::stoi(arguments.at(4))}}, settings.seed};
  side_by_side(candidates, [&](int i) { trained[i] = train(graphs[i], data, training).validation; });

  std::cout << "proxy\ttrained\tnetwork\n";
  for (std::size_t i = 0; const Architecture& architecture : drawn) {
    std::cout << proxy[i] << '\t' << trained[i] << '\t' << space.describe(architecture) << '\n';
    ++i;
  }
  std::cout << "Kendall's tau with short training: proxy scores " << kendall(proxy, trained) << ", MACs "
            << kendall(macs, trained) << ", parameters " << kendall(parameters, trained) << '\n';
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  snug::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "snug_ranking: " << error.what() << '\n';
  return 1;
}
