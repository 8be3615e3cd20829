#include <snug/nas/signal/answer_timing.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/signal/signal_learner.hpp>

namespace snug {

Timing time_answers(const Graph& graph, const NamedTensors& weights, double seconds, int min_runs,
                    int threads) {
  const InputShape input = graph.task().input;
  const FrontEnd& front_end = input.framing.front_end.value();
  Classifier classify({graph, weights, signal_normalisation(input)}, threads);
  const Tensor samples = Tensor::uniform(
      {static_cast<int>(front_end.samples_in(front_end.frames)) * front_end.channels()}, 0.1F, Random(0));
  return time_calls([] {}, [&] { classify(features_of(front_end, samples.values())); }, seconds, min_runs);
}

}  // namespace snug
