// The tables of activations and layer kinds, and the layers that networks from PyTorch need.
#include <set>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/map_operations.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/runtime/integer.hpp>
#include <snug/nn/train/forward.hpp>

#include "random_models.hpp"
#include "reference.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

Tensor run(const Graph& graph, const Tensor& images, const ForwardOptions& options = {}) {
  ParameterStore store(Random(0));
  return forward(graph, store, Variable(images), options)[0].value();
}

template <class Enumeration>
bool has_distinct_names() {
  std::set<std::string> names;
  for (const Enumeration value : all_values<Enumeration>()) names.insert(name_of(value));
  return names.size() == all_values<Enumeration>().size();
}

}  // namespace

TEST_CASE("the tables give each activation and each layer kind a name of its own") {
  CHECK(has_distinct_names<Activation>());
  CHECK(has_distinct_names<LayerKind>());
}

TEST_CASE("a graph's JSON keeps every new field, and names none that has its default") {
  for (int seed = 0; seed < cases(100); ++seed) {
    const Graph graph = tangle(Random(seed));
    CHECK(graph_from_json(parse_json(to_text(graph_to_json(graph)))) == graph);
  }
  const std::string plain = to_text(graph_to_json(resnet_8({})));
  for (const char* key : {"epsilon", "border", "probability"}) CHECK(plain.find(key) == std::string::npos);
}

TEST_CASE("a product of maps agrees with plain loops, with a whole gate and a broadcast one") {
  for (int seed = 0; seed < cases(40); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Shape shape{random.between(1, 35), random.between(1, 5), random.between(1, 5),
                      random.between(1, 4)};
    const Variable x = random_variable(shape, random, 7);
    const Variable gate =
        seed % 5 == 0 ? x : random_variable(seed % 2 == 0 ? shape : shape.with(1, 1).with(2, 1), random, 7);
    const Activation first = any_activation(random), second = any_activation(random);
    const Tensor weighting = Tensor::uniform(shape, 1, random);

    Reference reference;
    const Array a = reference.input(x.value()), b = seed % 5 == 0 ? a : reference.input(gate.value());
    const Array expected = reference.multiply(reference.activate(a, first), reference.activate(b, second));
    reference.backward(expected, weighting);
    on_every_isa([&] {
      const Variable y =
          to_variable(multiply(activate(FeatureMap(x), first), activate(FeatureMap(gate), second)));
      sum(y * Variable(weighting)).backward();
      CHECK(relative_error(y.value(), reference.values(expected)) < 1e-5);
      CHECK(relative_error(x.gradient(), reference.gradient(a), 1) < 1e-5);
      CHECK(relative_error(gate.gradient(), reference.gradient(b), 1) < 1e-5);
      x.clear_gradient();
      gate.clear_gradient();
    });
  }
}

TEST_CASE("symmetric padding at a stride of 2 starts a pixel before SAME does") {
  const Tensor row({1, 1, 4, 1}, {1, 2, 3, 4});
  const auto pooled = [&](const Window& window) {
    GraphBuilder net;
    net.graph.add_output(net.max_pool(net.input({1, 4, 1}), window));
    return to_vector(run(net.graph, row));
  };
  CHECK(pooled(Window::padded(3, 2, 1)) == std::vector<float>{2, 4});
  CHECK(pooled(Window::square(3, 2)) == std::vector<float>{3, 4});
  CHECK(Window::padded(1, 1, 0) == Window{});  // so that it takes the pointwise kernels
}

TEST_CASE("flatten goes by height, width and channel, and takes no step in the runtime") {
  GraphBuilder net;
  net.graph.add_output(net.flatten(net.max_pool(net.input({2, 3, 2}), {})));
  const Tensor images = Tensor::uniform({2, 2, 3, 2}, 1, Random(1)), flat = run(net.graph, images);
  CHECK(flat.shape() == Shape{2, 12});
  CHECK(to_vector(flat) == to_vector(images));
  CHECK(fuse(simplify(net.graph)).steps.size() == 1);
}

TEST_CASE("dropout zeroes its share of the values while a network learns, and only then") {
  for (const MapShape& shape : {MapShape{1, 1, 200}, MapShape{5, 4, 10}}) {
    GraphBuilder net;
    net.graph.add_output(net.dropout(net.input(shape), 0.25F));
    const Tensor threes = Tensor::full({20, shape.height, shape.width, shape.channels}, 3);
    const auto dropped = [&](Mode mode, int seed) {
      return to_vector(run(net.graph, threes, {.mode = mode, .random = Random(seed)}));
    };
    const std::vector<float> values = dropped(Mode::training, 1);
    const auto zeros = std::ranges::count(values, 0.0F);
    CHECK((zeros > 900 && zeros < 1100));
    CHECK(zeros + std::ranges::count(values, 4.0F) == 4000);
    CHECK(values == dropped(Mode::shared, 1));
    CHECK(values != dropped(Mode::training, 2));
    CHECK(dropped(Mode::evaluation, 1) == to_vector(threes));
    const NoGradient scoring;
    CHECK(dropped(Mode::shared, 1) == to_vector(threes));
    CHECK(net.graph.for_inference().size() == 1);
  }
}

TEST_CASE("each batch norm adds its own epsilon to the variance") {
  GraphBuilder net;
  net.graph.add_output(net.batch_norm(net.input({1, 1, 1}), "norm", 1, 3));
  const Tensor pair({2, 1, 1, 1}, {-1, 1});  // the variance is 1, as the running one is at first
  for (const Mode mode : {Mode::training, Mode::evaluation})
    CHECK(to_vector(run(net.graph, pair, {.mode = mode})) == std::vector<float>{-0.5F, 0.5F});
}

TEST_CASE(
    "each activation's int8 table follows its function, and the table of traits says where that is flat") {
  for (const Activation kind : all_values<Activation>()) {
    const ActivationTraits traits = traits_of(kind);
    for (const Quantisation input :
         {Quantisation{0.004F, 9}, Quantisation{0.03F, -90}, Quantisation{0.1F, 0}}) {
      INFO(std::string(traits.name), " at ", input.scale);
      const Quantisation output = traits.only_clips ? input : Quantisation{0.02F, -60};
      const ByteTable table = activation_table(kind, input, output);
      std::vector<float> inputs(256);
      for (int i = 0; i < 256; ++i)
        inputs[i] = std::clamp(input.real(i - 128), traits.lowest_input, traits.highest_input);
      Reference reference;
      const Tensor exact = reference.values(reference.activate(reference.input(Tensor({256}, inputs)), kind));
      int worst = 0;
      for (int i = 0; i < 256; ++i)
        worst = std::max(worst, std::abs(table[i] - output.nearest(exact.data()[i])));
      CHECK(worst <= 1);
    }
  }
}

TEST_CASE("malformed layers are refused with their cause") {
  GraphBuilder net;
  const int x = net.input({4, 4, 3});
  const auto refusal = [](const auto& action) { return error_of<std::invalid_argument>(action); };
  CHECK_HAS(refusal([&] { net.dropout(x, 1); }), "probability");
  CHECK_HAS(refusal([&] { net.batch_norm(x, "norm", 1, 0); }), "epsilon");
  CHECK_HAS(refusal([&] { net.multiply(x, net.convolution(x, "one", 1)); }), "do not match");
  CHECK_HAS(refusal([&] { net.depthwise(x, "wide", Window::padded(3, 1, 3)); }), "padding must be 0 to 2");
  CHECK_HAS(refusal([&] { net.depthwise(x, "large", Window::padded(7, 1, 1)); }), "do not fit");
  CHECK_HAS(refusal([&] { net.max_pool(x, Window::padded(3, 1, 2)); }), "at most half");
  CHECK_HAS(refusal([&] { highway_model({{{}, {Activation::relu6, 0}}, {1}}, 4, 12); }), "cannot be relu6");

  net.graph.add_output(net.average_pool(x, Window::padded(2, 2, 1)));
  CHECK_HAS(error_of([&] { to_tflite(with_stand_ins(net.graph, Random(1))); }),
            "tflite cannot hold an average pool");
}

}  // namespace snug::test
