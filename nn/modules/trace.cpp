#include <algorithm>
#include <atomic>

#include <snug/autograd/gradient_mode.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/nn/modules/trace.hpp>
#include <snug/nn/train/forward.hpp>
#include <snug/tensor/error.hpp>

namespace snug::nn {
namespace {

std::atomic<std::uint64_t> global_seed = 0;
std::atomic<std::int64_t> streams_drawn = 0;

/// One sample's shape. A graph holds a vector as a map of 1x1.
MapShape map_shape(const Shape& batch) {
  return batch.rank() == 2 ? MapShape{1, 1, batch[1]} : MapShape{batch[1], batch[2], batch[3]};
}

Shape batch_shape(int batch, const MapShape& map) { return {batch, map.height, map.width, map.channels}; }

Variable with_shape(const Variable& x, const Shape& shape) {
  return x.shape() == shape ? x : reshape(x, shape);
}

/// The layers of `graph` that `output` depends on.
Graph pruned(const Graph& graph, int output) {
  std::vector<bool> needed(output + 1);
  needed[output] = true;
  for (int index = output; index > 0; --index) {
    for (const int input : graph[index].inputs) needed[input] = needed[input] || needed[index];
  }
  Graph result;
  std::vector<int> moved_to(output + 1);
  for (int index = 0; index <= output; ++index) {
    if (!needed[index]) continue;
    Layer layer = graph[index];
    for (int& input : layer.inputs) input = moved_to[input];
    moved_to[index] = result.append(std::move(layer));
  }
  result.add_output(moved_to[output]);
  return result;
}

[[noreturn]] void fail_untraceable() {
  fail(
      "this module's forward uses an operation that a Graph cannot hold, so it can be trained but not made "
      "into "
      "a Model; a Graph holds the layers of nn/modules/layers.hpp and the operations of nn/modules/value.hpp "
      "(+, -, *, nn::cat, flatten and the activations)");
}

}  // namespace

void manual_seed(std::uint64_t seed) {
  global_seed = seed;
  streams_drawn = 0;
}

Random next_random() { return Random(global_seed).fork(streams_drawn++); }

bool Trace::can_hold(const Value& x) {
  return (x.shape().rank() == 2 || x.shape().rank() == 4) && x.shape().count() > 0;
}

bool Trace::can_record(std::span<const Value> inputs) {
  const std::shared_ptr<Trace>& trace = inputs[0].state_->trace;
  return trace && trace->admits({}) &&
         std::ranges::all_of(inputs, [&](const Value& x) { return x.state_->trace == trace; });
}

void Trace::start(const Value& input) {
  const auto trace = std::make_shared<Trace>();
  trace->input_ = input.state_->variable;
  input.state_->layer = trace->net_.input(map_shape(input.shape()));
  input.state_->trace = trace;
  trace->values_.push_back(input.state_);
}

bool Trace::admits(const LayerCall& call) const {
  const auto agree = [](const auto& a, const auto& b) { return !a || !b || *a == *b; };
  return !input_ || (records_gradients_ != NoGradient::active() && agree(training_, call.training) &&
                     agree(momentum_, call.momentum));
}

// Layers of one name share their parameters, so each module needs a name of its own, and the same at every
// call.
std::string Trace::name_for(const LayerCall& call) {
  if (call.parameters.empty()) return call.name;
  std::string name = call.name;
  for (int suffix = 2; parameters_.try_emplace(name, call.parameters).first->second != call.parameters;
       ++suffix)
    name = call.name + "_" + std::to_string(suffix);
  return name;
}

Value Trace::record(Value input, const LayerCall& call) {
  const Value x = std::move(input);  // released on return, and not at the end of the caller's statement
  if (const std::shared_ptr<Trace> trace = x.state_->trace; trace && !trace->admits(call)) trace->run();
  if (!x.state_->trace) start(x);
  return record(std::span(&x, 1), call);
}

Value Trace::record(std::span<const Value> inputs, const LayerCall& call) {
  const std::shared_ptr<Trace>& trace = inputs[0].state_->trace;
  LayerSite site{.name = trace->name_for(call)};
  site.inputs.reserve(inputs.size());
  for (const Value& input : inputs) site.inputs.push_back(input.state_->layer);

  const auto result = std::make_shared<Value::State>();
  result->layer = call.append(trace->net_, site);
  result->trace = trace;
  const int batch = inputs[0].size(0);
  const MapShape& map = trace->net_.shape(result->layer);
  result->shape =
      call.flattens || inputs[0].shape().rank() == 2 ? Shape{batch, map.channels} : batch_shape(batch, map);

  trace->values_.push_back(result);
  if (call.training) trace->training_ = call.training;
  if (call.momentum) trace->momentum_ = call.momentum;
  return Value(result);
}

void Trace::run() {
  if (!input_) fail_untraceable();
  Graph graph = net_.graph;
  std::vector<std::shared_ptr<Value::State>> wanted;
  for (const auto& value : values_) {
    if (const auto state = value.lock(); state && !state->variable) {
      graph.add_output(state->layer);
      wanted.push_back(state);
    }
  }

  ParameterStore store(Random(0));
  for (const auto& [layer, parameters] : parameters_) {
    for (const auto& parameter : parameters) store.insert(layer + "." + parameter->name, parameter->variable);
  }
  ForwardOptions options;
  if (training_.value_or(false)) options = {.mode = Mode::training, .random = next_random()};
  if (momentum_) options.statistics_momentum = *momentum_;

  const GradientMode as_when_traced(records_gradients_);
  const Variable images = with_shape(input_, batch_shape(input_.size(0), graph[0].shape));
  const std::vector<Variable> outputs = forward(graph, store, images, options);
  for (std::size_t i = 0; i < wanted.size(); ++i)
    wanted[i]->variable = with_shape(outputs[i], wanted[i]->shape);

  for (const auto& [layer, parameters] : parameters_) {
    for (const auto& parameter : parameters) {
      if (records_gradients_) parameter->unnormalised = store.is_unnormalised(layer + "." + parameter->name);
    }
  }
  for (const auto& value : values_) {
    if (const auto state = value.lock()) state->trace = nullptr;
  }
}

Trace::Network Trace::network_of(const std::function<Value(Value)>& function, const MapShape& shape) {
  const Value input(std::make_shared<Value::State>(Value::State{batch_shape(1, shape)}));
  start(input);
  const Value output = function(input);
  const Trace& trace = *input.state_->trace;
  if (output.state_->trace.get() != &trace) fail_untraceable();

  Network network{pruned(trace.net_.graph, output.state_->layer)};
  for (const Layer& layer : network.graph.layers()) {
    if (network.graph.parameters(layer).empty()) continue;
    for (const auto& parameter : trace.parameters_.at(layer.name))
      network.weights[layer.name + "." + parameter->name] = parameter->variable.value();
  }
  return network;
}

}  // namespace snug::nn
