#include <algorithm>
#include <map>

#include <snug/data/disjoint_sets.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/pretrained/anatomy.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// What a layer does with its inputs' channels.
enum class ChannelFlow { mixes, passes_on, rearranges };

ChannelFlow flow_of(const Layer& layer) {
  using enum LayerKind;
  switch (layer.kind) {
    case convolution:
    case linear: return layer.sources.empty() ? ChannelFlow::mixes : ChannelFlow::rearranges;
    case depthwise:
    case batch_norm:
    case activation:
    case max_pool:
    case average_pool:
    case global_average:
    case add:
    case multiply:
    case scale:
    case dropout:
    case drop_path: return ChannelFlow::passes_on;
    case input:
    case concatenate:
    case flatten:
    case embedding:
    case highway:
    case lstm:
    case lstm_memory: break;
  }
  return ChannelFlow::rearranges;
}

/// For each layer, whether `last` is computed from it or is it. `inputs_of` gives a layer's inputs.
template <class InputsOf>
std::vector<bool> ancestors(const Graph& graph, int last, const InputsOf& inputs_of) {
  std::vector<bool> found(graph.size());
  found[last] = true;
  for (int index = last; index > 0; --index) {
    if (!found[index]) continue;
    for (const int input : inputs_of(index)) found[input] = true;
  }
  return found;
}

}  // namespace

Anatomy::Anatomy(Graph graph) : graph_(std::move(graph)), group_of_(graph_.size()) {
  const Layer& last = graph_[graph_.outputs().at(0)];
  if (graph_.is_int8() || !graph_.states().empty() || last.kind != LayerKind::linear || last.inputs[0] == 0)
    fail<InputError>(
        "to start from, a network must take pictures, and end in a linear layer on its features");
  find_groups();
  find_residual_blocks();
  find_stops();
}

void Anatomy::find_groups() {
  // Channels that must all stay are joined to the input's.
  DisjointSets sets(graph_.size());
  std::map<std::string, int> uses_of_name;
  for (const Layer& layer : graph_.layers())
    uses_of_name[layer.name] += layer.traits().parameters != ParameterSet::none;
  for (int index = 1; index < graph_.size(); ++index) {
    const Layer& layer = graph_[index];
    const ChannelFlow flow = uses_of_name[layer.name] > 1 ? ChannelFlow::rearranges : flow_of(layer);
    if (flow == ChannelFlow::mixes) continue;
    for (const int input : layer.inputs) sets.join(index, input);
    if (flow == ChannelFlow::rearranges) sets.join(index, 0);
  }
  sets.join(graph_.outputs()[0], 0);

  for (int index = 1; index < graph_.size(); ++index) {
    const Layer& layer = graph_[index];
    if (sets.first_of(index) == index) {
      group_of_[index] = static_cast<int>(groups_.size());
      groups_.push_back({.first_layer = index, .channels = layer.shape.channels});
    }
    group_of_[index] = group_of_[sets.first_of(index)];
    if (flow_of(layer) != ChannelFlow::mixes) continue;
    if (const std::optional<int> read = group_of_[layer.inputs[0]]) groups_[*read].readers.push_back(index);
  }
}

void Anatomy::find_residual_blocks() {
  for (int sum = 0; sum < graph_.size(); ++sum) {
    const Layer& layer = graph_[sum];
    if (layer.kind != LayerKind::add || layer.inputs.size() != 2) continue;
    const auto [shortcut, end] = std::ranges::minmax(layer.inputs);
    const std::vector<bool> in_branch =
        ancestors(graph_, end, [&](int index) { return graph_[index].inputs; });
    if (!in_branch[shortcut]) continue;
    std::optional<int> hidden;
    for (int index = 0; index < std::ssize(groups_); ++index) {
      ChannelGroup& group = groups_[index];
      const bool is_free = !group.residual_sum && !group.enclosing && group_of_[sum] != index;
      if (!is_free || group.first_layer <= shortcut || !in_branch[group.first_layer]) continue;
      if (hidden) {
        group.enclosing = hidden;
      } else {
        group.residual_sum = sum;
        hidden = index;
      }
    }
  }
}

// A group's last activation: a wide, non-linear map that a dense layer would read next.
void Anatomy::find_stops() {
  std::map<int, int> last_activation;
  for (int index = 0; index < graph_.size(); ++index) {
    const std::optional<int> group = group_of_[index];
    if (group && graph_[index].kind == LayerKind::activation && graph_[index].shape.pixels() > 1)
      last_activation[*group] = index;
  }
  int features = graph_[graph_.outputs()[0]].inputs[0];
  if (graph_[features].kind == LayerKind::global_average && graph_.input_shape(graph_[features]).pixels() > 1)
    features = graph_[features].inputs[0];
  for (const auto& [group, layer] : last_activation) {
    if (layer < features) stops_.push_back(layer);
  }
  std::ranges::sort(stops_);
  stops_.push_back(features);
}

Cut Anatomy::uncut(int resolution) const {
  Cut cut{resolution, stops_.back()};
  for (const ChannelGroup& group : groups_) cut.widths.push_back(group.channels);
  return cut;
}

bool Anatomy::skips(const Cut& cut, int group) const {
  const std::optional<int> sum = groups_[group].residual_sum;
  return cut.widths[group] == 0 && sum && *sum <= cut.stop;
}

bool Anatomy::uses(const Cut& cut, int group) const {
  const ChannelGroup& own = groups_[group];
  return own.first_layer <= cut.stop && !skips(cut, own.enclosing.value_or(group));
}

int Anatomy::width(const Cut& cut, int group) const {
  return cut.widths[group] > 0 ? cut.widths[group] : std::min(channel_step, groups_[group].channels);
}

Anatomy::Backbone Anatomy::backbone(const Cut& cut, const InputShape& input) const {
  std::vector<bool> is_skipped_sum(graph_.size());
  for (int group = 0; group < std::ssize(groups_); ++group) {
    if (skips(cut, group)) is_skipped_sum[groups_[group].residual_sum.value_or(0)] = true;
  }
  const auto inputs_of = [&](int index) {
    const std::vector<int>& inputs = graph_[index].inputs;
    return is_skipped_sum[index] ? std::vector{std::ranges::min(inputs)} : inputs;
  };
  const std::vector<bool> needed = ancestors(graph_, cut.stop, inputs_of);

  GraphBuilder net;
  std::vector<int> moved_to(graph_.size()), origins{0};
  net.graph.append(
      {.name = graph_[0].name, .shape = at_resolution(input, cut.resolution), .framing = input.framing});
  for (int index = 1; index <= cut.stop; ++index) {
    if (!needed[index]) continue;
    if (is_skipped_sum[index]) {
      moved_to[index] = moved_to[inputs_of(index)[0]];
      continue;
    }
    Layer layer = graph_[index];
    for (int& from : layer.inputs) from = moved_to[from];
    if (const std::optional<int> group = group_of_[index]) layer.shape.channels = width(cut, *group);
    moved_to[index] = net.graph.append(std::move(layer));
    origins.push_back(index);
  }
  const int last = moved_to[cut.stop];
  net.graph.add_output(
      graph_[cut.stop].shape.pixels() > 1 || net.shape(last).pixels() > 1 ? net.global_average(last) : last);
  return {std::move(net.graph), std::move(origins)};
}

Graph Anatomy::build(const Cut& cut, const Task& task) const {
  const Graph features = backbone(cut, task.input).graph;
  GraphBuilder net;
  for (const Layer& layer : features.layers()) net.graph.append(layer);
  net.graph.add_output(net.linear(features.outputs()[0], graph_[graph_.outputs()[0]].name, task.classes));
  return std::move(net.graph);
}

std::optional<Cut> Anatomy::cut_of(const Graph& graph) const {
  Cut cut{.resolution = graph[0].shape.height};
  for (const ChannelGroup& group : groups_) {
    const auto same = std::ranges::find(graph.layers(), graph_[group.first_layer].name, &Layer::name);
    cut.widths.push_back(same == graph.layers().end() ? 0 : std::min(same->shape.channels, group.channels));
  }
  for (const int stop : stops_) {
    cut.stop = stop;
    if (build(cut, graph.task()) == graph) return cut;
  }
  return std::nullopt;
}

}  // namespace snug
