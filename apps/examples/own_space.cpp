// own_space PHOTOS MODEL
// Searches a space of its own under a limit of its own, and then trains and saves the winner.
#include <iostream>

#include <snug/data/photos.hpp>
#include <snug/nas/search.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/trainer.hpp>

using namespace snug;

/// Three convolutions, each of which halves the map.
class PlainSpace final : public SearchSpace {
 public:
  PlainSpace() {
    for (const std::string layer : {"first", "second", "third"}) {
      declare({layer + ".width", "width", {"8", "16", "32"}});
      declare({layer + ".kernel", "kernel", {"3", "5"}});
    }
  }

  Graph build(const Architecture& architecture, const Task& task, Purpose /*purpose*/) const override {
    GraphBuilder net;
    int x = net.input(task.input);
    for (int layer = 0; layer < 3; ++layer) {
      const int width = 8 << architecture.choices[2 * layer],
                kernel = 3 + 2 * architecture.choices[2 * layer + 1];
      x = net.relu(net.normalised(x, "layer" + std::to_string(layer), width, Window::square(kernel, 2)));
    }
    net.graph.add_output(net.linear(net.global_average(x), "classifier", task.classes));
    return net.graph;
  }

  /// The widest network has every parameter at its full size.
  std::vector<Graph> envelope(const Task& task) const override {
    return {build(largest(), task, Purpose::proxy)};
  }
};

/// Say that an accelerator holds one layer's weights at a time.
double largest_layer(const Graph& graph) {
  std::int64_t largest = 0;
  for (const Layer& layer : graph.layers()) largest = std::max(largest, count(graph, layer).weight_bytes);
  return static_cast<double>(largest);
}

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const Photos photos = load_photos(arguments.at(1), {32});
  const TrainingData data = hold_out_validation(photos.train);
  const Task task{photos.train.shape, static_cast<int>(photos.train.classes.size())};

  const PlainSpace space;
  Objective objective{host_device()};
  objective.hard.push_back({resources::macs(), 1e6});
  objective.hard.push_back({resources::own("largest layer", Unit::bytes, largest_layer), 8192});
  SearchSettings settings = compact_search(task.input, data.train.size());
  settings.duration.steps = {200};
  const SearchResult found = search({space, task, objective}, data, settings);

  const Architecture& winner = found.finalists.at(0).architecture;
  const Graph graph = space.build(winner, task, Purpose::inference);
  const Model model =
      train(graph, data, {short_recipe(task.input, data.train.size()), {.steps = {500}}}).model;
  save_model(model, arguments.at(2));
  std::cout << space.describe(winner) << "\nlargest layer: " << largest_layer(graph)
            << " bytes\ntest accuracy: " << evaluate(model, Subset::whole(photos.test)) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
