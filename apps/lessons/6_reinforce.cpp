// REINFORCE on a toy problem: docs/lessons/6-reinforce.md
// Four decisions have five options each. The policy sees only how many of its choices were the secret ones.
#include <snug/apps/lessons/lesson.hpp>
#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/optimiser.hpp>

using namespace snug;

constexpr int decisions = 4, options = 5;
constexpr std::array secret{3, 0, 4, 1};

int main() {
  Random random(1);
  ParameterStore parameters(random);
  const Variable logits = parameters.get("logits", {decisions, options}, 0);
  Optimiser optimiser({.method = Method::adam});

  float baseline = 0;
  for (int episode = 0; episode < 1000; ++episode) {
    const Variable log_probabilities = log_softmax(logits);
    const Tensor chosen = Tensor::zeros(logits.shape());
    float reward = 0;
    for (int decision = 0; decision < decisions; ++decision) {
      const int option = random.pick(log_probabilities.value().narrow(0, decision, 1).values());
      chosen.at({decision, option}) = 1;
      reward += option == secret[decision] ? 1.0F / decisions : 0;
    }
    (sum(log_probabilities * Variable(chosen)) * -(reward - baseline)).backward();
    optimiser.step(parameters, 0.05F);
    baseline += 0.05F * (reward - baseline);
    if (episode % 100 == 0) std::cout << "episode " << episode << ", recent reward " << baseline << '\n';
  }

  float chance = 1;
  for (int decision = 0; decision < decisions; ++decision)
    chance *= std::exp(log_softmax(logits).value().at({decision, secret[decision]}));
  std::cout << "The chance of drawing the secret rose from " << std::pow(options, -decisions) << " to "
            << chance << '\n';
  claim(chance > 0.8F, "A reward needs no gradient of its own.");
}
