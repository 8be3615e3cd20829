// Trains compact networks of random budgets for random lengths, and prints a row of trainings.tsv for each.
//
//   snug_curves MINUTES SEED NAME=DATA[:PICTURES]...
//   snug_curves - SEED NAME=DATA[:PICTURES]          takes lines of "WORK DESCRIPTION" from standard input
//
// The data sets take turns, so naming one twice gives it twice the rows. Most networks are drawn around the
// usual designs. The others are what a search by the present forecast picks, so that fitting again mends its
// mistakes. All scores are on validation data.
#include <iostream>

#include <snug/data/photos.hpp>
#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nn/train/rising_resolution.hpp>
#include <snug/nn/trainer.hpp>

#include "designs.hpp"

namespace snug {
namespace {

/// Work is in units of `step_cost`, of which a core does one to four thousand a second.
constexpr double least_work = 1e4, most_work = 2e5;
constexpr double min_steps = 100, max_epochs = 300;
constexpr float share_searched = 0.3F;

/// At three sizes. A third of a folder of photos is held out, since a tenth would give noisy scores.
ImageSet load(const std::string& path) {
  if (!holds_images(path)) {
    ImageSet photos = load_photos(path, {32, 48, 64}).train;
    for (int i = 0; i < photos.size(); ++i) photos.held_out[i] = Random(photos.group_of(i)).chance(1.0F / 3);
    return photos;
  }
  ImageSet set = load_images(path, Split::train);
  for (const int height : {set.shape.height / 2, set.shape.height * 3 / 4})
    set.smaller.push_back(resized(set, {at_resolution(set.shape, height), set.framing}));
  return set;
}

/// What a run by the clock would take in each round, if it had the time for `steps` at the full resolution.
std::vector<int> round_steps(const Graph& graph, const Recipe& recipe, double steps, double epochs) {
  const int rounds = std::max(Pace::min_rounds, static_cast<int>(epochs));
  const bool rises = recipe.rising_resolution && suits_rising_resolution(graph);
  std::vector<int> all;
  for (int round = 0; round < rounds; ++round) {
    const MapShape shape = rises ? rising_resolution(graph[0].shape, {round + 0.5, rounds}) : graph[0].shape;
    const double speed = step_cost(graph, recipe.batch) / step_cost(with_input(graph, shape), recipe.batch);
    all.push_back(std::max(1, static_cast<int>(std::lround(speed * steps / rounds))));
  }
  return all;
}

void print_training(const std::string& name, const TrainingData& data, const CompactNetwork& network,
                    double work, bool rises, Random random) {
  const ImageSet& set = *data.train.images;
  const MapShape shape = at_resolution(set.shape, network.resolution);
  const Task task{shape, static_cast<int>(set.classes.size())};
  const Graph graph = build_compact(network, task);
  Recipe recipe = short_recipe(shape, data.train.size());
  recipe.augmentation.flip = true;
  recipe.rising_resolution = rises;
  const double pictures = data.train.size(),
               steps = std::min(work / step_cost(graph, recipe.batch), max_epochs * pictures / recipe.batch);
  if (steps < min_steps) return;
  const std::vector<int> rounds = round_steps(graph, recipe, steps, steps * recipe.batch / pictures);
  // Only the last score counts, so the trainer's own validation gets a single picture.
  const TrainingData at_size{data.train.at_size(shape), data.validation.slice(0, 1).at_size(shape)};
  const auto seed = static_cast<std::uint64_t>(random.below(1 << 30));
  const Model model = train(graph, at_size, {recipe, {.steps = rounds}, seed}).model;
  std::cout << name << '\t' << shape.channels << '\t' << task.classes << '\t' << pictures << '\t'
            << data.validation.size() << '\t' << recipe.batch << '\t' << std::lround(steps * recipe.batch)
            << '\t' << rises << '\t' << evaluate(model, data.validation.at_size(shape)) << '\t'
            << to_string(network) << '\n'
            << std::flush;
}

void print_drawn_training(const std::string& name, const TrainingData& data, Random random) {
  const ImageSet& set = *data.train.images;
  const int size = random.below(10);
  const Task task{size < std::ssize(set.smaller) ? set.smaller[size].shape : set.shape,
                  static_cast<int>(set.classes.size())};
  const double macs = log_uniform(random, 2.5e5, 1e7),
               work = log_uniform(random, least_work, most_work) * std::pow(data.train.size() / 5e4, 0.3);
  const CompactNetwork network = random.chance(share_searched)
                                     ? searched_design(task, macs, data.train.size(), random.fork("design"))
                                     : usual_design(task, macs, random.fork("design"));
  print_training(name, data, network, work, random.chance(0.75F), random.fork("training"));
}

void run(const std::vector<std::string>& arguments) {
  set_threads(1);
  const Random random(std::stoull(arguments.at(1)));
  std::map<std::string, ImageSet> loaded;
  std::vector<std::pair<std::string, TrainingData>> sets;
  for (const std::string& argument : std::span(arguments).subspan(2)) {
    const std::size_t equals = argument.find('='), colon = argument.find(':');
    const std::string path = argument.substr(equals + 1, colon - equals - 1);
    if (!loaded.contains(path)) loaded[path] = load(path);
    TrainingData data = hold_out_validation(loaded[path]);
    Random(0).shuffle(data.train.indices);
    if (colon != std::string::npos) data.train = data.train.slice(0, std::stoi(argument.substr(colon + 1)));
    sets.emplace_back(argument.substr(0, equals), data);
  }
  if (arguments[0] == "-") {
    double work = 0;
    for (std::string description; std::cin >> work && std::getline(std::cin, description);)
      print_training(sets.at(0).first, sets[0].second, parse_compact_network(description), work, true,
                     random.fork(description));
    return;
  }
  const Stopwatch clock;
  for (int turn = 0; clock.seconds() < 60 * std::stod(arguments[0]); ++turn) {
    const auto& [name, data] = sets.at(turn % sets.size());
    print_drawn_training(name, data, random.fork(turn));
  }
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  snug::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "snug_curves: " << error.what() << '\n';
  return 1;
}
