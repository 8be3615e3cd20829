// Training a classifier: docs/lessons/3-classifier.md
#include <snug/apps/lessons/lesson.hpp>
#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/layers.hpp>
#include <snug/nn/optimiser.hpp>

using namespace snug;

struct Points {
  Tensor places;  // [points, 2]
  std::vector<int> labels;
};

/// Two spirals, one inside the other, which no straight line can part.
Points spirals(int count, Random random) {
  Points points{Tensor::uninitialised({count, 2})};
  for (int i = 0; i < count; ++i) {
    const float radius = 0.3F + 2 * random.uniform(),
                angle = 3 * radius + (i % 2 == 0 ? 0 : std::numbers::pi_v<float>);
    points.places.at({i, 0}) = radius * std::cos(angle) + 0.05F * random.normal();
    points.places.at({i, 1}) = radius * std::sin(angle) + 0.05F * random.normal();
    points.labels.push_back(i % 2);
  }
  return points;
}

int main() {
  const Random random(1);
  ParameterStore parameters(random);
  const Linear first(parameters, "first", 2, 32), second(parameters, "second", 32, 32),
      last(parameters, "last", 32, 2);
  const auto logits = [&](const Tensor& places) { return last(relu(second(relu(first(Variable(places)))))); };

  Optimiser optimiser({.method = Method::adam});
  for (int step = 0; step < 600; ++step) {
    const Points batch = spirals(64, random.fork(step));
    const Variable loss = cross_entropy(logits(batch.places), batch.labels);
    loss.backward();
    optimiser.step(parameters, 0.01F);
    if (step % 100 == 0) std::cout << "step " << step << ", loss " << loss.value().item() << '\n';
  }

  const Points unseen = spirals(1000, random.fork("test"));
  const Tensor scores = logits(unseen.places).value();
  int right = 0;
  for (int i = 0; i < 1000; ++i) right += (scores.at({i, 1}) > scores.at({i, 0})) == (unseen.labels[i] == 1);
  std::cout << right << " of 1000 new points are right\n";
  claim(right > 950, "Forward, backward and update are all that it takes.");
}
