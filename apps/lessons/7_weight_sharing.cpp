// Weight sharing: docs/lessons/7-weight-sharing.md
#include <snug/apps/lessons/lesson.hpp>
#include <snug/apps/lessons/patterns.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/learner.hpp>

using namespace snug;

/// The names do not depend on the choices. That is all the sharing.
Graph candidate(int width, int kernel) {
  GraphBuilder net;
  const int x = net.relu(net.normalised(net.input({8, 8, 1}), "layer", width, Window::square(kernel)));
  net.graph.add_output(net.linear(net.global_average(x), "classifier", 3));
  return net.graph;
}

int main() {
  const ImageSet pictures = patterns(600, 8, 1);
  const Recipe recipe{.batch = 32, .schedule = {.curve = Schedule::Curve::constant, .peak = 0.05}};
  const auto learner = Learner::make(hold_out_validation(pictures), recipe, {Mode::shared}, Random(1));
  ParameterStore& store = learner->parameters();
  store.reserve(candidate(8, 5));

  const Tensor wide = store.values_for(candidate(8, 5)).at("layer.weight");
  const Tensor narrow = store.values_for(candidate(4, 3)).at("layer.weight");
  std::cout << "layer.weight is " << wide.shape() << " in one candidate, and " << narrow.shape()
            << " in another\n";
  claim(narrow.data() == &wide.at({0, 0, 1, 1}),
        "The small one is a view of the first channels and the kernel's centre.");

  const Tensor before = wide.clone();
  learner->step(candidate(4, 3), {});
  claim(!nearly_equal(wide.narrow(0, 0, 4), before.narrow(0, 0, 4), 0) &&
            nearly_equal(wide.narrow(0, 4, 4), before.narrow(0, 4, 4), 0),
        "A step changes only what its candidate used.");

  Random random(2);
  for (int step = 0; step < 300; ++step) {
    const int width = 2 << random.below(3), kernel = 1 + 2 * random.below(3);
    learner->step(candidate(width, kernel), {});
  }
  for (const int kernel : {1, 3, 5}) {
    for (const int width : {2, 4, 8})
      std::cout << "kernel " << kernel << ", width " << width << ": proxy score "
                << learner->validate(candidate(width, kernel)) << '\n';
  }
  claim(learner->validate(candidate(8, 3)) > learner->validate(candidate(8, 1)) + 0.3F,
        "One training ranks nine candidates: a 1x1 kernel cannot see stripes.");
}
