// Trains compact networks of random budgets for random times, and prints a row of trainings.tsv for each.
//
//   snug_curves MINUTES SEED NAME=DATA[:PICTURES]...
//
// The data sets take turns, so naming one twice gives it twice the rows. Most networks are drawn around the
// usual designs. The others are what a search by the present forecast picks, so that fitting again mends its
// mistakes. All scores are on validation data.
#include <cmath>
#include <ctime>
#include <iostream>

#include <snug/data/photos.hpp>
#include <snug/nas/exploration.hpp>
#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nn/train/rising_resolution.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr double shortest_seconds = 10, longest_seconds = 130, min_steps = 100, max_epochs = 300;
constexpr float share_searched = 0.3F;

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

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

/// Of a step. Other work disturbs these less than it does the clock.
double processor_seconds(const Graph& graph, const TrainingData& data, const Recipe& recipe) {
  const auto learner = Learner::make(data, recipe, {Mode::training}, Random(0));
  double quickest = INFINITY;
  for (int step = 0; step < 4; ++step) {
    const std::clock_t start = std::clock();
    learner->step(graph, {});
    quickest = std::min(quickest, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return quickest;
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

/// With widths that grow about evenly, and within `macs`.
CompactNetwork usual_design(const Task& task, double macs, Random random) {
  using enum BlockKind;
  CompactNetwork network{.resolution = task.input.height,
                         .stem_stride = task.input.height > 48 || random.chance(0.6F) ? 2 : 1,
                         .activation = compact_activations.at(random.below(3))};
  const bool inverts = random.chance(0.3F), excites = random.chance(0.25F), has_head = random.chance(0.4F);
  const float wide_kernels = random.chance(0.4F) ? 0.7F : 0;
  const double growth = log_uniform(random, 1.3, 2.3), last_side = random.chance(0.6F) ? 4 : 2;
  std::vector<double> widths{1};  // in proportion, from the stem's on
  for (int side = divide_up(network.resolution, network.stem_stride);
       side > last_side || widths.size() < 3;) {
    const bool is_first = network.stages.empty();
    const int stride = side <= 2 || random.chance(0.12F) ? 1 : 2;
    const BlockKind block = is_first && random.chance(0.2F)  ? dense
                            : inverts && random.chance(0.8F) ? inverted
                                                             : separable;
    network.stages.push_back({.block = block,
                              .depth = random.between(1, block == separable && side <= 16 ? 5 : 2),
                              .kernel = random.chance(wide_kernels) ? 5 : 3,
                              .stride = stride,
                              .expansion = random.chance(0.5F) ? 2 : 4,
                              .excites = excites && random.chance(0.7F)});
    widths.push_back(widths.back() * (stride == 2 ? growth : 1.2) * log_uniform(random, 0.85, 1.18));
    side = divide_up(side, stride);
  }
  const double head = log_uniform(random, 1.5, 4);
  for (double scale = 64;; scale *= 0.95) {
    const auto rounded = [&](double width) {
      return 4 * std::max(1, static_cast<int>(std::lround(scale * width / 4)));
    };
    network.stem_width = rounded(1);
    for (std::size_t i = 1; Stage & stage : network.stages) stage.width = rounded(widths[i++]);
    network.head_width = has_head ? rounded(head * widths.back()) : 0;
    if (static_cast<double>(count(build_compact(network, task)).macs) <= macs || scale < 4) return network;
  }
}

/// For a longer run than there is time for here, as a user's would be.
CompactNetwork searched_design(const Task& task, double macs, double pictures, int batch, Random random) {
  const double parameters = std::clamp(macs / log_uniform(random, 4, 160), 1e4, 4e5),
               work = log_uniform(random, 5e4, 2e6);  // in units of `step_cost`
  const Objective objective{host_device(),
                            {{resources::macs(), macs}, {resources::parameters(), parameters}}};
  const CompactSpace space(compact_space_around(objective, task, {task.input.height}));
  const Scorer forecast = [&](const Architecture&, const Graph& graph) {
    return static_cast<float>(
        accuracy_of(forecast_log_odds(graph, {pictures, batch * work / step_cost(graph, batch), true})));
  };
  const Exploration found =
      explore({space, task, objective}, forecast,
              {.samples = 3000, .seed = static_cast<std::uint64_t>(random.below(1 << 30))});
  return space.network(found.ranked().at(0).architecture);
}

void train_one(const std::string& name, const TrainingData& data, Random random) {
  const ImageSet& set = *data.train.images;
  const int size = random.below(10);
  const MapShape shape = size < std::ssize(set.smaller) ? set.smaller[size].shape : set.shape;
  const Task task{shape, static_cast<int>(set.classes.size())};
  Recipe recipe = short_recipe(shape, data.train.size());
  recipe.augmentation.flip = true;
  const bool rises = random.chance(0.75F);
  const auto seed = static_cast<std::uint64_t>(random.below(1 << 30));
  const double pictures = data.train.size(), macs = log_uniform(random, 2.5e5, 1e7),
               seconds =
                   log_uniform(random, shortest_seconds, longest_seconds) * std::pow(pictures / 5e4, 0.3);
  const CompactNetwork network =
      random.chance(share_searched)
          ? searched_design(task, macs, pictures, recipe.batch, random.fork("design"))
          : usual_design(task, macs, random.fork("design"));
  const Graph graph = build_compact(network, task);

  // The machine's speed drifts, so each step's time is set against that of one fixed network.
  const Graph reference = slim_compact_network(task, set.shape.height);
  const double step = processor_seconds(graph, data, recipe),
               reference_step = processor_seconds(reference, data, recipe),
               steps = std::min(seconds / step, max_epochs * pictures / recipe.batch);
  if (steps < min_steps) return;
  recipe.rising_resolution = rises;
  const std::vector<int> rounds = round_steps(graph, recipe, steps, steps * recipe.batch / pictures);
  // Only the last score counts, so the trainer's own validation gets a single picture.
  const TrainingData at_size{data.train.at_size(shape), data.validation.slice(0, 1).at_size(shape)};
  const Model model = train(graph, at_size, {recipe, {.steps = rounds}, seed}).model;
  std::cout << name << '\t' << shape.channels << '\t' << task.classes << '\t' << pictures << '\t'
            << data.validation.size() << '\t' << recipe.batch << '\t' << std::lround(steps * recipe.batch)
            << '\t' << rises << '\t' << 1000 * step << '\t' << 1000 * reference_step << '\t'
            << evaluate(model, data.validation.at_size(shape)) << '\t' << to_string(network) << '\n'
            << std::flush;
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
  const Stopwatch clock;
  for (int turn = 0; clock.seconds() < 60 * std::stod(arguments[0]); ++turn) {
    const auto& [name, data] = sets.at(turn % sets.size());
    train_one(name, data, random.fork(turn));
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
