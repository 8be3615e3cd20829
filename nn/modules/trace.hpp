// Tracing: the layers that a module's `forward` calls are collected into a `Graph`, and `snug::forward` runs
// that. So a layer is defined once, by the graph, whether it is trained, costed or exported. Each call is
// traced anew, which takes microseconds, so a `forward` may branch and loop freely.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include <snug/nn/graph/builder.hpp>
#include <snug/nn/modules/value.hpp>
#include <snug/nn/parameters.hpp>

namespace snug::nn {

/// Restarts the random numbers behind initial weights and dropout. A program starts as if with seed 0.
void manual_seed(std::uint64_t seed);
/// The next stream of those numbers.
Random next_random();

/// A tensor that a module owns. A buffer, such as a running mean, is one whose variable is a constant.
struct Parameter {
  std::string name;  // within its module, such as "weight"
  Variable variable;
  bool unnormalised = false;  // see ParameterStore::is_unnormalised
};
using Parameters = std::vector<std::shared_ptr<Parameter>>;

/// Where in a graph a layer goes.
struct LayerSite {
  std::vector<int> inputs;
  std::string name;
};

/// Appends a layer to a graph, and returns its index.
using AppendLayer = std::function<int(GraphBuilder&, const LayerSite&)>;

/// One use of a layer.
struct LayerCall {
  AppendLayer append;
  std::string name;  // the module's path, such as "block.conv"
  Parameters parameters;
  std::optional<bool> training;   // absent if the layer acts alike in both modes
  std::optional<float> momentum;  // of a batch norm's running statistics
  bool flattens = false;          // whether the result is [batch, features] even though the input is a map
};

/// The layers that have been called on one input, and have not run yet.
class Trace {
 public:
  /// Whether `x` has a shape that a graph can take: [batch, features] or [batch, height, width, channels].
  static bool can_hold(const Value& x);
  /// Whether one layer can read all of `inputs`, which must then come from the same trace.
  static bool can_record(std::span<const Value> inputs);

  /// The layer's result, not yet computed. A graph runs in one mode, so a layer in another, such as a frozen
  /// batch norm or one under `NoGradient`, runs the trace so far and starts a new one.
  static Value record(std::span<const Value> inputs, const LayerCall& call);
  static Value record(Value input, const LayerCall& call);

  /// Computes every value of this trace that is still held, so that no layer runs twice. That ends the trace.
  void run();

  struct Network {
    Graph graph;
    NamedTensors weights;  // which share the modules' memory
  };
  /// The layers that `function` calls on one input of `shape`. Nothing is computed.
  static Network network_of(const std::function<Value(Value)>& function, const MapShape& shape);

 private:
  /// Starts a trace at `input`, which has been computed or else stands for any input.
  static void start(const Value& input);
  bool admits(const LayerCall& call) const;
  std::string name_for(const LayerCall& call);

  GraphBuilder net_;
  Variable input_;  // absent if the graph is only being described
  std::vector<std::weak_ptr<Value::State>> values_;
  std::map<std::string, Parameters> parameters_;  // by the layer's name
  std::optional<bool> training_;
  std::optional<float> momentum_;
  bool records_gradients_ = !NoGradient::active();
};

}  // namespace snug::nn
