#include <algorithm>
#include <array>

#include <snug/autograd/sequence.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

using kernels::Block;

/// The gate's and the candidate's.
template <class T>
using Both = std::array<T, 2>;

/// The two matrices that one source feeds, and their products with it.
struct Gates {
  Both<Tensor> weights;
  Both<Sink> sinks;
  Both<Steps> sums;  // activated by the forward pass; the backward pass turns them into their gradients

  Gates(const GateWeights& from, const Shape& shape, Both<Steps> products)
      : weights{from.gate.value(), from.candidate.value()},
        sinks{from.gate.sink(), from.candidate.sink()},
        sums(std::move(products)) {
    for (const Tensor& matrix : weights) {
      if (matrix.shape() != shape) fail("highway: expected weights of ", shape, ", got ", matrix.shape());
    }
  }

  void send_weight_gradients(const PackedMatrix& source) const {
    for (int i = 0; i < 2; ++i) {
      if (sinks[i]) sinks[i].add(source.multiply(sums[i].all.transpose()));
    }
  }
};

class Highway {
 public:
  Highway(const Variable& inputs, const Variable& first, const HighwayCell& cell,
          const HighwayWeights& weights, const SequenceOptions& options)
      : cell_(cell),
        steps_(inputs.size(0)),
        batch_(inputs.size(1)),
        units_(first.size(1)),
        precision_(options.precision),
        mask_(options.mask ? options.mask.contiguous() : Tensor()),
        x_(inputs.value().reshape({steps_ * batch_, inputs.size(2)})),
        input_(weights.input, {units_, inputs.size(2)}, {history(steps_), history(steps_)}),
        hidden_(history(steps_ + 1), mask_) {
    const int kept = NoGradient::active() ? 1 : steps_;
    const std::vector<int> unread = cell.loose_ends();
    for (int node = 0; node < cell.size(); ++node) {
      gates_.emplace_back(weights.nodes[node], Shape{units_, units_},
                          node == 0 ? input_.sums : Both<Steps>{history(kept), history(kept)});
      const bool read = std::ranges::count(unread, node) == 0;
      states_.emplace_back(history(read ? kept : 1), read ? mask_ : Tensor());
    }
    hidden_.plain.rows(0, 1).assign(first.value());
  }

  Tensor forward() const {
    std::vector<Both<PackedMatrix>> weights(cell_.nodes.size());
    for (int i = 0; i < 2; ++i) {
      PackedMatrix(input_.weights[i].transpose(), precision_).multiply(x_, {}, input_.sums[i].all);
      for (int node = 0; node < cell_.size(); ++node)
        weights[node][i] = {gates_[node].weights[i].transpose(), precision_};
    }
    hidden_.apply_mask(0, {{0, batch_}, {0, units_}});
    for_each_block(stages(), [&](int stage, Block block) {
      const int step = stage / cell_.size(), node = stage % cell_.size();
      for (int i = 0; i < 2; ++i) {
        const Matrix sums = gates_[node].sums[i][step];
        weights[node][i].multiply(source(node).masked[step], node == 0 ? sums : Matrix{}, sums, block);
      }
      isa().highway(at(node, step), block, states_[node].plain[step].data);
      states_[node].apply_mask(step, block);
      if (node + 1 == cell_.size()) average_outputs(step, block);
    });
    return hidden_.plain.rows(1, steps_).reshape({steps_, batch_, units_});
  }

  void backward(const Tensor& gradient, const Sink& to_inputs, const Sink& to_first) const {
    const Steps d_hidden = history(steps_ + 1);
    d_hidden.rows(0, 1).assign(Tensor::zeros({}));
    d_hidden.rows(1, steps_).reshape(gradient.shape()).assign(gradient);
    through_time(d_hidden, static_cast<bool>(to_first));
    to_first.add(d_hidden.rows(0, 1));

    if (to_inputs) {
      const Tensor dx = PackedMatrix(input_.weights[0], precision_).multiply(input_.sums[0].all);
      PackedMatrix(input_.weights[1], precision_).multiply(input_.sums[1].all, matrix_of(dx), dx);
      to_inputs.add(dx.reshape(to_inputs.shape));
    }
    input_.send_weight_gradients({x_, precision_});
    for (int from = -1; from < cell_.size(); ++from) {
      const std::vector<int> nodes = readers(from);
      if (nodes.empty()) continue;
      const PackedMatrix packed(source(nodes[0]).masked.rows(0, steps_), precision_);
      for (const int node : nodes) gates_[node].send_weight_gradients(packed);
    }
  }

 private:
  Steps history(int steps) const { return {steps, batch_, units_}; }
  Stages stages() const { return {steps_ * cell_.size(), batch_, units_, 2 * units_, cell_.size()}; }
  const MaskedSteps& source(int node) const {
    return node == 0 ? hidden_ : states_[cell_.nodes[node].source];
  }
  float share() const { return 1 / static_cast<float>(cell_.outputs.size()); }

  std::vector<int> readers(int of) const {
    std::vector<int> nodes;
    for (int node = 0; node < cell_.size(); ++node) {
      if (cell_.nodes[node].source == of) nodes.push_back(node);
    }
    return nodes;
  }

  kernels::HighwayStep at(int node, int step) const {
    const Both<Steps>& sums = gates_[node].sums;
    return {cell_.nodes[node].activation, units_, sums[0][step].data, sums[1][step].data,
            source(node).plain[step].data};
  }

  void average_outputs(int step, Block block) const {
    for (const int node : cell_.outputs) {
      isa().add_scaled(block, units_, states_[node].plain[step].data, share(), nullptr,
                       hidden_.plain[step + 1].data, node != cell_.outputs[0]);
    }
    hidden_.apply_mask(step + 1, block);
  }

  /// A block's thread collects a node's gradient from the nodes that read it, and takes it through the node.
  void through_time(const Steps& d_hidden, bool first_too) const {
    const int count = cell_.size();
    std::vector<Both<PackedMatrix>> weights;
    for (const Gates& gates : gates_)
      weights.push_back(
          {PackedMatrix(gates.weights[0], precision_), PackedMatrix(gates.weights[1], precision_)});
    const MaskedProduct back(mask_);
    const auto collect = [&](int reader, int step, const Matrix& total, Block block) {
      for (int i = 0; i < 2; ++i) back.add(gates_[reader].sums[i][step], weights[reader][i], total, block);
    };
    const Steps d_nodes = history(count);  // of one time step, by node
    const auto begin_step = [&](int step, Block block) {
      if (step + 1 < steps_) collect(0, step + 1, d_hidden[step + 1], block);
      for (int node = 0; node < count; ++node) {
        const float factor = std::ranges::count(cell_.outputs, node) > 0 ? share() : 0;
        isa().add_scaled(block, units_, d_hidden[step + 1].data, factor, nullptr, d_nodes[node].data, false);
      }
    };

    for_each_block(stages(), [&](int stage, Block block) {
      const int step = steps_ - 1 - stage / count, node = count - 1 - stage % count;
      if (node + 1 == count) begin_step(step, block);
      for (const int reader : readers(node)) collect(reader, step, d_nodes[node], block);
      const Matrix d_source = node == 0 ? d_hidden[step] : d_nodes[cell_.nodes[node].source];
      isa().highway_backward(at(node, step), block, d_nodes[node].data, d_source.data);
    });
    if (first_too)
      for_each_block(batch_, units_, 2 * units_, [&](Block block) { collect(0, 0, d_hidden[0], block); });
  }

  HighwayCell cell_;
  int steps_, batch_, units_;
  Precision precision_;
  Tensor mask_, x_;
  Gates input_;  // its sums are node 0's
  MaskedSteps hidden_;
  std::vector<Gates> gates_;
  std::vector<MaskedSteps> states_;
};

}  // namespace

Variable highway(const Variable& inputs, const Variable& first, const HighwayCell& cell,
                 const HighwayWeights& weights, const SequenceOptions& options) {
  cell.validate();
  if (inputs.shape().rank() != 3 || inputs.value().count() == 0 ||
      first.shape() != Shape{inputs.size(1), first.size(1)} || weights.nodes.size() != cell.nodes.size() ||
      (options.mask && options.mask.shape() != first.shape())) {
    fail("highway: inputs ", inputs.shape(), ", state ", first.shape(), ", the mask and ",
         weights.nodes.size(), " pairs of weights do not match a cell of ", cell.size(), " nodes");
  }
  Nodes nodes{inputs.node(), first.node(), weights.input.gate.node(), weights.input.candidate.node()};
  for (const auto& [gate, candidate] : weights.nodes)
    nodes.insert(nodes.end(), {gate.node(), candidate.node()});

  const auto run = std::make_shared<const Highway>(inputs, first, cell, weights, options);
  return Variable::result(run->forward(), std::move(nodes),
                          [run, inputs = inputs.sink(), first = first.sink()](const Tensor& g) {
                            run->backward(g, inputs, first);
                          });
}

}  // namespace snug
