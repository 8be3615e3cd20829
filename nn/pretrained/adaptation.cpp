#include <numeric>

#include <snug/nn/pretrained/adaptation.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

Model dequantised(Model model) {
  for (const Layer& layer : model.graph.layers()) {
    if (!layer.has_weights()) continue;
    Tensor& weights = model.weights.at(layer.name + ".weight");
    const int outputs = weights.size(0);
    const Tensor scales = model.weights.extract(layer.name + ".scale").mapped().reshape({outputs, 1});
    weights = (weights.reshape({outputs, static_cast<int>(weights.count() / outputs)}) * scales)
                  .reshape(weights.shape());
  }
  model.graph = model.graph.edited([](int, Layer& layer) {
    layer.type = ElementType::float32;
    layer.quantisation = {};
  });
  return model;
}

/// A grey picture stands for three equal colours. Their means and deviations differ little, so they get one
/// of each.
void make_grey(Model& model) {
  const Layer* first = model.graph.only_reader(model.graph.readers()[0]);
  if (!first || first->kind != LayerKind::convolution || !first->sources.empty())
    fail<InputError>("the network to start from needs colour pictures, and these are grey");
  Tensor& weights = model.weights.at(first->name + ".weight");
  weights = sum_to(weights, weights.shape().with(1, 1));
  for (std::vector<float>* values : {&model.normalisation.mean, &model.normalisation.deviation})
    *values = {std::accumulate(values->begin(), values->end(), 0.0F) / static_cast<float>(values->size())};
}

}  // namespace

Model adapted_to(Model model, const InputShape& input) {
  if (model.graph.is_int8()) model = dequantised(std::move(model));
  model.graph = model.graph.for_inference();
  const int channels = model.graph[0].shape.channels;
  if (channels == 3 && input.channels == 1) {
    make_grey(model);
  } else if (channels != input.channels) {
    fail<InputError>("the network to start from takes ", channels, " channels, and these pictures have ",
                     input.channels);
  }
  model.graph = model.graph.edited([&](int index, Layer& layer) {
    if (index > 0) return;
    layer.shape = input;
    layer.framing = input.framing;
  });
  validate(model);
  return model;
}

}  // namespace snug
