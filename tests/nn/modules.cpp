#include <algorithm>
#include <cmath>

#include <snug/nn/graph/counts.hpp>
#include <snug/nn/quantise.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/word_predictor.hpp>

#include "module_networks.hpp"
#include "random_models.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

using nn::Sequential;
using nn::Value;

Tensor noise(const Shape& shape) { return Tensor::uniform(shape, 1, Random(7)); }

template <class Action>
std::string mistake(const Action& action) {
  return error_of<std::invalid_argument>(action);
}

}  // namespace

TEST_CASE("a module gives the same bits as the same network written as a graph") {
  const Graph graph = lesson_graph(8);
  Sequential net = lesson_module(8);
  const Graph traced = nn::to_graph(net, {8, 8, 1});
  REQUIRE(traced.size() == graph.size());
  ParameterStore store(Random(1));
  const std::vector<ParameterSpec> ours = traced.parameters(), theirs = graph.parameters();
  for (std::size_t i = 0; i < ours.size(); ++i)
    store.get(theirs[i]).value().assign(net.state_dict().at(ours[i].name));

  const Variable images(noise({2, 8, 8, 1}));
  nn::manual_seed(5);
  const Variable expected =
      forward(graph, store, images, {.mode = Mode::training, .random = nn::next_random()})[0];
  nn::manual_seed(5);
  const Variable actual = net(images);
  CHECK(to_vector(actual.value()) == to_vector(expected.value()));
  mean_square(actual).backward();
  mean_square(expected).backward();
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Variable& other = store.get(theirs[i]);
    CHECK(to_vector(net.state_dict().at(ours[i].name)) == to_vector(other.value()));
    if (ours[i].trainable())
      CHECK(to_vector(net.named_parameters().at(ours[i].name).gradient()) == to_vector(other.gradient()));
  }
}

TEST_CASE("eager operations mix with traced layers, and no layer runs twice") {
  const auto wiring = [](const Value& x, Sequential& part) {
    const Value y = part[0](x), z = part[1](y);
    const Variable weights = softmax(z);  // runs the trace; y is needed again below
    return part[1](weights * y) + sqrt(y * y + 1) - x;
  };
  Wired net(Sequential{nn::BatchNorm2d(3, {.momentum = 0.5F}), nn::Linear(3, 3)}, wiring);
  net(Tensor({2, 3}, {1, 2, 3, 3, 6, 9}));
  CHECK(to_vector(net.state_dict().at("0.mean")) == std::vector<float>{1, 2, 3});

  const Variable x = Variable::trainable(noise({6, 3}));
  check_gradients([&] { return net(x); },
                  {x, net.named_parameters().at("0.gain"), net.named_parameters().at("1.weight")});
  CHECK_HAS(mistake([&] { nn::to_graph(net, {1, 1, 3}); }), "a Graph cannot hold");
}

TEST_CASE("each part of a module keeps its own mode, momentum and NoGradient") {
  Sequential norms{nn::BatchNorm2d(1), nn::BatchNorm2d(1, {.momentum = 1}),
                   nn::BatchNorm2d(1, {.momentum = 0.5F})};
  norms[0].eval();
  norms.state_dict().at("1.bias").assign(Tensor::full({}, 8));
  norms(Tensor({2, 1}, {2, 4}));
  CHECK(norms.state_dict().at("0.mean").item() == 0);
  CHECK(norms.state_dict().at("1.mean").item() == doctest::Approx(3));
  CHECK(norms.state_dict().at("2.mean").item() == doctest::Approx(4));

  Wired net(Sequential{nn::Linear(2, 2), nn::Linear(2, 2), nn::Linear(2, 2)},
            [](const Value& x, Sequential& part) {
              const Value before = part[0](x);
              const Value frozen = [&] {
                const NoGradient no_gradient;
                return part[1](before);
              }();
              return part[2](frozen) + before;
            });
  sum(net(noise({3, 2}))).backward();
  for (const auto& [name, parameter] : net.named_parameters())
    CHECK(static_cast<bool>(parameter.gradient()) == (name[0] != '1'));
  net.zero_grad();
  CHECK_FALSE(net.named_parameters().at("0.weight").gradient());
}

TEST_CASE("dropout draws anew at each call, and is off in eval mode") {
  for (const Shape& shape : {Shape{4, 50}, Shape{2, 2, 50}, Shape{2, 5, 5, 4}}) {
    nn::Dropout dropout;
    const Tensor x = noise(shape);
    CHECK(to_vector(dropout(x).value()) != to_vector(dropout(x).value()));
    dropout.eval();
    CHECK(to_vector(dropout(x).value()) == to_vector(x));
  }
}

TEST_CASE("layers that are chained outside any module keep their own weights") {
  nn::Linear first(2, 2), second(2, 2);
  const Tensor x = noise({3, 2});
  const Variable chained = second(first(Value(x)));
  CHECK(relative_error(chained.value(), second(first(x)).value()) < 1e-6);
}

TEST_CASE("Muon takes the convolutions of a module that a batch norm follows, and no others") {
  Sequential net{conv_norm(2, 2), nn::Conv2d(2, 2, 1)};
  net(noise({2, 3, 3, 2}));
  CHECK_FALSE(net.parameters().is_unnormalised("0.0.weight"));
  CHECK(net.parameters().is_unnormalised("1.weight"));
}

TEST_CASE("a trained module becomes a model that is saved, run and quantised") {
  ImageSet pictures = patterns(emulated() ? 6 : 96, 12, 1);
  pictures.framing.frame = Frame::pad;
  pictures.seen = Fingerprints({1, 2, 3});
  const Subset all = Subset::whole(pictures);
  nn::DataLoader loader(all, measure_normalisation(all), {.batch_size = 16, .shuffle = true});
  nn::manual_seed(1);
  Wired net = every_layer(1, 3, false);
  Optimiser optimiser({.method = Method::adam});
  for (int epoch = 0; epoch < cases(10); ++epoch) {
    for (const auto& [images, labels] : loader) {
      cross_entropy(net(images), labels).backward();
      optimiser.step(net.parameters(), 0.01F);
    }
  }
  net[1].eval();
  const Model model = model_from_bytes(model_to_bytes(nn::to_model(net, loader)));
  CHECK((net[3].is_training() && !net[1].is_training()));
  CHECK(model.graph.task().input.framing == pictures.framing);
  CHECK(model.seen.values() == pictures.seen.values());

  Wired loaded = every_layer(1, 3, false);
  loaded.load_state_dict(model.weights);
  loaded.eval();
  Classifier classify(model);
  classify({pictures.image(0), static_cast<std::size_t>(pictures.shape.count())});
  CHECK(relative_error(Tensor({1, 3}, {classify.logits().begin(), classify.logits().end()}),
                       loaded(make_batch(all.slice(0, 1), model.normalisation).images).value()) < 1e-4);
  if (!emulated()) CHECK(evaluate(quantise(model, all), all) > 0.95F);
}

TEST_CASE("unusual wirings have the right gradients, and give the same in the runtime") {
  const ImageSet pictures = noise_pictures({18, 2, 3}, 8, Random(1));
  const Subset all = Subset::whole(pictures);
  const Normalisation normalisation = measure_normalisation(all);
  const Tensor images = make_batch(all.slice(0, 2), normalisation).images;
  for (int number = 0; number < (emulated() ? 1 : unusual_wirings); ++number) {
    CAPTURE(number);
    nn::manual_seed(number);
    Wired net = unusually_wired(number);
    net.eval();
    const Variable x = Variable::trainable(images.clone());
    if (!emulated())
      check_gradients([&] { return net(x); }, {net.named_parameters().at("0.weight")}, 1e-3F, 0.03);

    const Model model =
        nn::to_model(net, {.shape = pictures.shape, .classes = {"a", "b", "c"}}, normalisation);
    for (const Model& form : {model, quantise(model, all)}) {
      Classifier classify(form);
      classify({pictures.image(0), static_cast<std::size_t>(pictures.shape.count())});
      CHECK(relative_error(Tensor({1, 3}, {classify.logits().begin(), classify.logits().end()}),
                           net(x).value().narrow(0, 0, 1), 1) < (form.graph.is_int8() ? 0.05 : 1e-4));
    }
  }
}

TEST_CASE("a graph has shared layers once, and unused layers not at all") {
  Wired net(Sequential{nn::Conv2d(2, 2, 1), nn::Conv2d(2, 9, 1)}, [](const Value& x, Sequential& part) {
    part[1](x);
    return part[0](part[0](x));
  });
  const Counts counts = count(nn::to_graph(net, {3, 3, 2}));
  CHECK(counts.parameters == 6);
  CHECK(counts.macs == 2 * 9 * 4);
}

TEST_CASE("a sequence in two parts gives the same as in one") {
  nn::Lstm stack(3, 4, {.layers = 2, .dropout = 0.5F});
  nn::Highway highway(3, 4, 2);
  const Variable x = Variable::trainable(noise({4, 2, 3}));
  CHECK(to_vector(stack(x).value()) != to_vector(stack(x).value()));
  stack.eval();
  for (nn::Recurrent* cell : std::initializer_list<nn::Recurrent*>{&stack, &highway}) {
    const auto in_parts = [&] {
      return (*cell)(narrow(x, 0, 2, 2), (*cell)(narrow(x, 0, 0, 2), {}).state).output;
    };
    CHECK(relative_error(in_parts().value(), (*cell)(x).value().narrow(0, 2, 2)) < 1e-5);
    check_gradients(in_parts, {x});
    CHECK_FALSE(nn::detach((*cell)(x, {}).state)[0].node());
  }
}

TEST_CASE("a language model made of modules predicts the same in the runtime") {
  const Corpus corpus{.vocabulary = {std::string(unknown_token), std::string(end_token), "a", "b"}};
  for (const auto& cell :
       {std::optional<HighwayCell>(), std::optional(HighwayCell{{{}, {Activation::relu, 0}}, {1}})}) {
    nn::LanguageModel net(4, 6, cell);
    net.state_dict().at("words.bias").assign(noise({4}));
    WordPredictor predictor(model_from_bytes(model_to_bytes(nn::to_model(net, corpus))));
    predictor.read(2);
    predictor.read(3);
    const auto probabilities = predictor.probabilities();
    const Variable logits = net({1, 2, 3}, {3, 1}).output;  // a predictor starts after the end of a line
    CHECK(relative_error(Tensor({1, 1, 4}, {probabilities.begin(), probabilities.end()}),
                         softmax(logits).value().narrow(0, 2, 1)) < 1e-4);
    CHECK(to_vector(net(Tensor({3, 1}, {1, 2, 3})).value()) == to_vector(logits.value()));
  }
}

TEST_CASE("a data loader gives every picture once an epoch, in a new order") {
  ImageSet pictures = patterns(10, 4, 1);
  const Subset all = Subset::whole(pictures);
  pictures.labels = all.indices;
  const auto epoch = [](nn::DataLoader& loader) {
    std::vector<int> seen;
    for (const Batch& batch : loader) seen.insert(seen.end(), batch.labels.begin(), batch.labels.end());
    return seen;
  };
  const Normalisation plain{{0}, {1}};
  nn::DataLoader ordered(all, plain, {.batch_size = 4}),
      whole(all, plain, {.batch_size = 4, .drop_last = true}),
      shuffled(all, plain, {.batch_size = 4, .shuffle = true});
  CHECK(ordered.size() == 3);
  CHECK(epoch(ordered) == all.indices);
  CHECK(epoch(whole).size() == 8);
  const std::vector<int> first = epoch(shuffled);
  CHECK(std::ranges::is_permutation(first, all.indices));
  CHECK(first != epoch(shuffled));
  CHECK_HAS(mistake([&] { nn::DataLoader(all, plain, {.batch_size = 0}); }), "batches of 0");
  CHECK_HAS(mistake([&] { nn::DataLoader(all, {}); }), "normalisation");
}

TEST_CASE("modules name the usual mistakes") {
  Sequential net{nn::Conv2d(3, 4, 1), nn::ReLU()};
  CHECK_HAS(mistake([&] { net(noise({2, 3, 8, 8})); }), "Conv2d '0': expected 3 channels");
  CHECK_HAS(mistake([&] { net(noise({8, 8, 3})); }), "[batch, height, width, channels]");
  CHECK_HAS(mistake([] { nn::Conv2d(4, 4, 3, {.groups = 2}); }), "groups must be 1");
  CHECK_HAS(mistake([] { nn::Lstm(3, 4)(noise({2, 3})); }), "[steps, batch, 3]");
  CHECK_HAS(mistake([] { nn::Embedding(3, 4)(Tensor({1}, {3})); }), "not an index below 3");
  CHECK_HAS(mistake([&] {
              nn::to_model(net, {.shape = {2, 2, 3}, .classes = {"a", "b"}}, {});
            }),
            "2 classes");

  Wired forgetful(Sequential{}, [&](const Value& x, Sequential& /*parts*/) { return net(x); });
  CHECK_HAS(mistake([&] { forgetful(noise({1, 2, 2, 3})); }), "not registered");
  CHECK(net(noise({1, 2, 2, 3})).shape() == Shape{1, 2, 2, 4});

  NamedTensors weights = net.state_dict();
  weights["other"] = noise({1});
  CHECK_HAS(error_of([&] { net.load_state_dict(weights); }), "no place for the tensor 'other'");
  weights["0.bias"] = noise({5});
  CHECK_HAS(error_of([&] { net.load_state_dict(weights); }), "'0.bias' is [5]");
  CHECK_HAS(error_of([&] { net.load_state_dict({}); }), "lack the tensor");
}

}  // namespace snug::test
