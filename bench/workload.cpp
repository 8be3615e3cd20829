// snug_workload NAME SEED THREADS FILE
// Writes a workload's networks, weights and expected result to FILE for a peer to reproduce, then times it
// and prints the mean over its networks of the median milliseconds.
#include <iostream>

#include <snug/autograd/recurrent.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nas/cell_space.hpp>
#include <snug/nas/search.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/graph/files.hpp>
#include <snug/nn/graph/json.hpp>
#include <snug/nn/graph/models.hpp>
#include <snug/nn/graph/recurrent.hpp>
#include <snug/nn/picture_learner.hpp>
#include <snug/nn/runtime/timing.hpp>
#include <snug/tensor/statistics.hpp>
#include <snug/tensor/threads.hpp>

#include "oracle/language_gradients.hpp"
#include "random_models.hpp"

namespace snug {
namespace {

/// The tasks take turns, as a search's candidates do, so none finds its weights still in the cache.
double milliseconds(int tasks, const std::function<void(int)>& task) {
  std::vector<std::vector<double>> times(tasks);
  for (int i = 0; i < tasks; ++i) task(i);
  const Stopwatch total;
  while (times[0].size() < 3 || total.seconds() < 1) {
    for (int i = 0; i < tasks; ++i) {
      const Stopwatch clock;
      task(i);
      times[i].push_back(1000 * clock.seconds());
    }
  }
  double mean = 0;
  for (const std::vector<double>& each : times) mean += median(each) / tasks;
  return mean;
}

Graph named_model(const std::string& name) {
  if (name.starts_with("enas-rnn"))
    return highway_model(enas_highway_cell(), name.ends_with("256") ? 256 : 1000, 10'000);
  if (name.starts_with("ultra-thin-mobilenet")) return mobilenet(MobileNet::ultra_thin, 0.69, {});
  if (name == "nothing") {
    GraphBuilder net;
    net.graph.add_output(net.relu(net.input({})));
    return net.graph;
  }
  if (name.starts_with("lstm")) return lstm_model(256, 10'000);
  return name.starts_with("resnet-8") ? resnet_8({})
                                      : build_cell_network(enas_cells(), {}, {}, Purpose::inference);
}

/// A step here includes building the graph, cutting the batch from bytes and augmenting it.
double time_networks(const std::string& name, Random random, const std::string& path) {
  const bool named = name == "enas-cnn" || name == "resnet-8" || name == "ultra-thin-mobilenet";
  if (!named && name != "search-step" && name != "reward" && name != "search-step-20")
    fail("unknown workload ", name);
  const CellSpace space({5, 5, {2, name == "search-step-20" ? 20 : 6}});
  const auto network = [&](int i) {
    if (!named) return space.build(space.uniform(random.fork(i)), {}, Purpose::proxy);
    return named_model(name);
  };
  const int networks = named ? 1 : 4;
  const SearchSettings search = paper_cnn_search();
  Recipe recipe = name == "ultra-thin-mobilenet" ? mobilenet_recipe() : search.recipe;
  if (name == "enas-cnn") recipe.batch = 32;
  ForwardOptions options{named ? Mode::training : Mode::shared};
  if (name == "search-step") options.activation_bytes = search.activation_bytes;

  ImageSet set = test::noise_pictures({32, 32, 3}, 1024, random.fork("pictures"));
  for (int i = 0; int& label : set.labels) label = i++ % 10;
  const Subset all = Subset::whole(set), first = all.slice(0, recipe.batch);
  const Normalisation normalisation = measure_normalisation(all);
  PictureLearner learner({all, first}, recipe, options, random);

  const Batch batch = make_batch(first, normalisation);
  TensorFile file{{{"images", batch.images}}, {{"labels", to_text(batch.labels)}}};
  Json graphs;
  for (int i = 0; i < networks; ++i) {
    const NoGradient no_gradient;
    graphs.push_back(graph_to_json(network(i)));
    file.tensors.merge(learner.parameters().values_for(network(i)));
    file.tensors["logits " + std::to_string(i)] =
        forward(network(i), learner.parameters(), Variable(batch.images), {Mode::shared})[0].value();
  }
  file.metadata["graphs"] = to_text(graphs);
  write_file(path, to_safetensors(file));

  return milliseconds(networks, [&](int i) {
    if (name == "reward") {
      learner.validate(network(i));
    } else {
      learner.step(network(i), {});
    }
  });
}

/// Batch 64, 35 steps, SGD with clipping. "lstm-cell" is the LSTM alone, forward and backward.
double time_language(const std::string& name, Random random, const std::string& path) {
  const Graph graph = named_model(name);
  Corpus corpus{.vocabulary = std::vector<std::string>(10'000), .train = std::vector<int>(100'000)};
  for (int& word : corpus.train) word = random.below(10'000);
  Recipe recipe = paper_rnn_search().recipe;
  recipe.dropout = {};
  recipe.slowness = recipe.smallness = 0;  // the peer computes neither penalty
  recipe.schedule.peak = 1;
  if (name.ends_with("bf16")) recipe.precision = Precision::bf16;
  const std::unique_ptr<Learner> learner = Learner::make(std::cref(corpus), recipe, {Mode::training}, random);
  write_file(path, to_safetensors(test::language_gradients(graph, learner->parameters(), 64, 35, random)));
  if (name != "lstm-cell") return milliseconds(1, [&](int) { learner->step(graph, {}); });

  ParameterStore store(random);
  const Lstm cell(store, "cell", 256, 256);
  const Variable x = store.get("x", {35, 64, 256}, 1);
  return milliseconds(1, [&](int) {
    const Variable states = cell(x, cell.zero_state(64)).hidden;
    states.sink().add(x.value());
    Node::run_backward(states.node());
    for (const auto& [key, parameter] : store.all()) parameter.clear_gradient();
  });
}

/// One input through the runtime. The exports for the peers go beside `path`.
double time_inference(const std::string& name, Random random, const std::string& path) {
  Model model = test::with_stand_ins(named_model(name), random);
  if (name.ends_with("int8")) model = test::quantised_on_noise(model);
  const auto [input, classes, text] = model.graph.task();
  TensorFile file{model.weights, {{"graph", to_text(graph_to_json(model.graph))}}};
  Runtime runtime(model.graph, model.weights, threads());
  if (text) {
    runtime.input()[0] = 7;
  } else {
    const Tensor image = file.tensors["image"] =
        Tensor::uniform({1, input.height, input.width, input.channels}, 1, random);
    for (std::size_t i = 0; float& value : image.values()) {
      if (!model.graph.is_int8()) runtime.input()[i++] = value;
      if (model.graph.is_int8())
        runtime.byte_input()[i++] = static_cast<std::uint8_t>(128 + (value = std::round(100 * value)));
    }
    write_file(path + ".tflite", to_tflite(model, Ends::bare).bytes);
    if (!model.graph.is_int8()) write_file(path + ".onnx", to_onnx(model, Ends::bare));
  }
  const std::span<const float> logits = runtime.run();
  file.tensors["logits"] = Tensor({classes}, {logits.begin(), logits.end()});
  write_file(path, to_safetensors(file));
  return time_runs(runtime, name == "nothing" ? 0 : 1, 20).median_ms;
}

/// Five blocks a cell make 42 decisions. One sample, and an update from it.
double time_controller(Random random, const std::string& path) {
  const CellSpace space({5, 5});
  Controller controller(space, {}, random);
  const Architecture example = space.uniform(random);
  TensorFile file{{{"log_probability", controller.score(example).log_probability.value()}}};
  for (const auto& [name, parameter] : controller.parameters().all()) file.tensors[name] = parameter.value();
  Json decisions;
  for (int i = 0; const Decision& d : space.decisions()) {
    decisions.push_back(
        {{"kind", d.kind}, {"size", d.size()}, {"anchors", d.anchors}, {"example", example.choices[i++]}});
  }
  file.metadata["decisions"] = to_text(decisions);
  write_file(path, to_safetensors(file));

  return milliseconds(1, [&](int) {
    const Episode episode{controller.sample(Random(random.bits())), random.uniform()};
    controller.learn({&episode, 1});
  });
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const snug::Random random(std::stoull(arguments.at(2)));
  snug::set_threads(std::stoi(arguments.at(3)));
  const std::string &name = arguments[1], &path = arguments.at(4);
  const bool inference = name.starts_with("infer-");
  const double milliseconds = inference ? snug::time_inference(name.substr(6), random, path)
                              : name.starts_with("enas-rnn") || name.starts_with("lstm")
                                  ? snug::time_language(name, random, path)
                              : name == "controller" ? snug::time_controller(random, path)
                                                     : snug::time_networks(name, random, path);
  std::cout << milliseconds << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
