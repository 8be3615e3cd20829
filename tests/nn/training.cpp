#include <algorithm>
#include <numeric>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/tasks/picture_learner.hpp>
#include <snug/nn/train/forward.hpp>
#include <snug/nn/train/training_plan.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/threads.hpp>

#include "random_networks.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

std::vector<float> all_gradients(const Graph& graph, const ForwardOptions& options, int batch) {
  const MapShape in = graph.task().input;
  ParameterStore store(Random(1));
  const Variable images(Tensor::uniform({batch, in.height, in.width, in.channels}, 1, Random(2)));
  cross_entropy(forward(graph, store, images, options)[0], std::vector<int>(batch, 1)).backward();
  std::vector<float> values;
  for (const auto& [name, parameter] : store.all()) {
    if (parameter.gradient()) std::ranges::copy(to_vector(parameter.gradient()), std::back_inserter(values));
  }
  return values;
}

}  // namespace

TEST_CASE("fusing layers changes neither outputs nor gradients") {
  const Graph fused = build_cell_network(enas_cells(), {1, 3}, {{7, 6, 2}, 4}, Purpose::proxy);
  Graph apart = fused;
  for (int index = 0; index < apart.size(); ++index)
    apart.add_output(index);  // an output is never fused away
  const std::vector<float> expected = all_gradients(apart, {Mode::shared}, 9);
  const Shape shape{static_cast<int>(expected.size())};
  CHECK(relative_error(Tensor(shape, all_gradients(fused, {Mode::shared}, 9)), Tensor(shape, expected)) <
        1e-3);
}

TEST_CASE("threads and recomputation change no bit of the gradients") {
  const Graph graph = build_cell_network(enas_cells(), {1, 9}, {{12, 12, 3}, 4}, Purpose::proxy);
  set_threads(1);
  reset_pool_peak();
  const std::vector<float> expected = all_gradients(graph, {Mode::shared}, 19);
  [[maybe_unused]] const std::size_t keeping_all = pool_usage().peak - pool_usage().in_use;
  reset_pool_peak();
  CHECK(all_gradients(graph, {.mode = Mode::shared, .activation_bytes = 0}, 19) == expected);
#if !defined(__SANITIZE_ADDRESS__)
  CHECK(pool_usage().peak - pool_usage().in_use < keeping_all * 9 / 10);
#endif
  for (const int count : {2, 3, 7}) {
    set_threads(count);
    CHECK(all_gradients(graph, {Mode::shared}, 19) == expected);
  }
  set_threads(0);
}

TEST_CASE("drop-path drops whole samples and scales up the rest") {
  GraphBuilder net;
  net.graph.add_output(net.drop_path(net.input({1, 1, 2})));
  ParameterStore store(Random(1));
  const Tensor y =
      forward(net.graph, store, Variable(Tensor::full({400, 1, 1, 2}, 3)), {.drop_path = 0.25F})[0].value();
  const std::vector<float> first = to_vector(y.narrow(1, 0, 1));
  CHECK(first == to_vector(y.narrow(1, 1, 1)));
  CHECK(std::ranges::count(first, 0.0F) + std::ranges::count(first, 4.0F) == 400);
  CHECK(std::abs(std::ranges::count(first, 0.0F) - 100) < 30);
}

TEST_CASE("an optimiser clips, and leaves alone what has no gradient or one that is not finite") {
  ParameterStore store({{"used", Tensor({2}, {1, 1})}, {"idle", Tensor({1}, {1})}});
  const Variable used = store.all().at("used");
  Optimiser optimiser({.method = Method::momentum, .weight_decay = 0.1F, .max_gradient_norm = 1});
  sum(used * Variable(Tensor({2}, {3, 4}))).backward();
  CHECK(optimiser.step(store, 1) == 5);
  CHECK(relative_error(used.value(), Tensor({2}, {0.3F, 0.1F})) < 1e-5);
  CHECK(store.all().at("idle").value().item() == 1);

  sum(used * NAN).backward();
  CHECK(std::isnan(optimiser.step(store, 1)));
  CHECK(relative_error(used.value(), Tensor({2}, {0.3F, 0.1F})) < 1e-5);
}

TEST_CASE("Adam's first steps have the size of its rate") {
  ParameterStore store({{"x", Tensor({2}, {0, 0})}});
  Optimiser optimiser({.method = Method::adam});
  for (int step = 0; step < 3; ++step) {
    sum(store.all().at("x") * Variable(Tensor({2}, {100, -0.01F}))).backward();
    optimiser.step(store, 0.1F);
  }
  CHECK(relative_error(store.all().at("x").value(), Tensor({2}, {-0.3F, 0.3F})) < 1e-4);
}

TEST_CASE("schedules") {
  const Schedule restarts{.curve = Schedule::Curve::restarts, .peak = 0.05, .floor = 0.001, .period = 10};
  for (const double start : {0.0, 10.0, 30.0, 70.0})
    CHECK(restarts.rate({start + 1e-9, 150}) == doctest::Approx(0.05));
  for (const double middle : {5.0, 20.0, 50.0})
    CHECK(restarts.rate({middle, 150}) == doctest::Approx(0.0255));
  CHECK(restarts.rate({29.999, 150}) == doctest::Approx(0.001));
  const Schedule triangle{.peak = 1, .warm_up = 0.2};
  CHECK(triangle.rate({1, 10}) == doctest::Approx(0.5));
  CHECK(triangle.rate({6, 10}) == doctest::Approx(0.5));
}

TEST_CASE("a run has its steps in at least 20 rounds") {
  const auto steps_of = [](const Duration& duration) {
    Pace pace(duration, 100, {});
    for (; !pace.done(); pace.end_round()) pace.round_steps();
    return pace.steps_taken();
  };
  CHECK(steps_of({.epochs = 30}) == std::vector<int>(30, 100));
  CHECK(steps_of({.epochs = 2}) == std::vector<int>(20, 10));
  const std::vector<int> few = steps_of({.steps = {7}});
  CHECK((few.size() == 20 && std::accumulate(few.begin(), few.end(), 0) == 7));
}

TEST_CASE("a split batch takes the same step as a whole one") {
  const ImageSet set = patterns(20, 4, 1);
  GraphBuilder net;  // without batch norm, whose statistics are each part's own
  net.graph.add_output(net.linear(
      net.global_average(net.relu(net.convolution(net.input(set.shape), "c", 3, Window::square(3)))), "l",
      3));
  const auto after_a_step = [&](int micro_batch) {
    PictureLearner learner({Subset::whole(set), Subset::whole(set)},
                           {.batch = 20, .micro_batch = micro_batch, .schedule = {.peak = 5}},
                           {Mode::training}, Random(1));
    learner.step(net.graph, {0.2, 1});
    return learner.parameters().all().at("c.weight").value();
  };
  CHECK(relative_error(after_a_step(7), after_a_step(0)) < 1e-5);
}

#if !defined(__SANITIZE_ADDRESS__)
TEST_CASE("parts that run side by side take the step of parts in turn, on any number of threads") {
  const ImageSet set = patterns(60, 6, 1);
  const Graph graph = resnet_8({set.shape, 3});
  const auto weights = [&](int micro_batch, std::optional<int> ghost_batch, int thread_count) {
    set_threads(thread_count);
    const Recipe recipe{.batch = 12,
                        .micro_batch = micro_batch,
                        .ghost_batch = ghost_batch,
                        .augmentation = {.shift = 1, .extend = true}};
    const std::unique_ptr<Learner> learner =
        Learner::make(hold_out_validation(set), recipe, {Mode::shared}, Random(0));
    for (int step = 0; step < 2; ++step) learner->step(graph, {0.5, 1});
    set_threads(0);
    return to_safetensors({learner->model(graph).weights});
  };
  const std::string in_turn = weights(4, {}, 1);
  for (const int thread_count : {1, 2, 3}) CHECK((weights(0, 4, thread_count) == in_turn));
  CHECK((weights(0, {}, 1) != in_turn));
}

TEST_CASE("a step never takes more memory than was worked out, nor under 40%" * doctest::skip(emulated())) {
  set_threads(1);
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Graph graph = random_network(seed);
    const std::int64_t limit = seed % 4 == 0 ? 0 : ForwardOptions{}.activation_bytes;
    const std::size_t before = pool_usage().in_use;
    reset_pool_peak();
    all_gradients(graph, {.mode = Mode::training, .activation_bytes = limit}, 40);
    const auto used = static_cast<std::int64_t>(pool_usage().peak - before),
               promised = training_bytes(graph, 40, limit);
    CHECK(used <= promised);
    CHECK(used > promised * 2 / 5);
  }
  set_threads(0);
}
#endif

TEST_CASE("both recipes learn" * doctest::skip(emulated())) {
  const ImageSet set = patterns(200, 8, 1), test = patterns(60, 8, 2);
  const Graph graph = build_cell_network(enas_cells(), {1, 2}, {set.shape, 3}, Purpose::training);
  for (Recipe recipe : {short_recipe(set.shape, 20'000), darts_recipe()}) {
    recipe.batch = 16;
    recipe.augmentation.cutout /= 8;
    recipe.augmentation.shift /= 4;
    const TrainingResult result = train(graph, hold_out_validation(set), {recipe, {.steps = {40}}});
    CHECK(result.validation > 0.9);
    CHECK(evaluate(result.model, Subset::whole(test)) > 0.9);
    CHECK(result.model.graph == graph.for_inference());
  }
}

}  // namespace snug::test
