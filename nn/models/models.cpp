#include <snug/nn/graph/builder.hpp>
#include <snug/nn/models/models.hpp>

namespace snug {

Genotype enas_cells() {
  using enum CellOperation;
  Genotype cells;
  cells.normal.blocks = {{{{average_pool, 0}, {separable_3, 0}}},
                         {{{identity, 0}, {separable_5, 0}}},
                         {{{identity, 0}, {separable_5, 1}}},
                         {{{separable_3, 1}, {separable_5, 0}}},
                         {{{average_pool, 0}, {separable_5, 1}}}};
  cells.reduction.blocks = {{{{separable_3, 1}, {separable_3, 1}}},
                            {{{max_pool, 0}, {average_pool, 0}}},
                            {{{separable_5, 1}, {separable_5, 3}}},
                            {{{separable_3, 1}, {identity, 0}}},
                            {{{max_pool, 0}, {separable_5, 1}}}};
  cells.normal.outputs = cells.normal.loose_ends();
  cells.reduction.outputs = cells.reduction.loose_ends();
  return cells;
}

Graph resnet_8(const Task& task) {
  GraphBuilder net;
  int x = net.relu(net.normalised(net.input(task.input), "stem", 16, Window::square(3)));
  for (int stage = 0; stage < 3; ++stage) {
    const std::string name = "stage" + std::to_string(stage);
    const int channels = 16 << stage, stride = stage == 0 ? 1 : 2;
    int y = net.relu(net.normalised(x, name + ".first", channels, Window::square(3, stride)));
    y = net.normalised(y, name + ".second", channels, Window::square(3));
    if (stride > 1) x = net.convolution(x, name + ".shortcut", channels, Window::square(1, stride), {}, true);
    x = net.relu(net.add(x, y));
  }
  net.graph.add_output(net.linear(net.global_average(x), "classifier", task.classes));
  return std::move(net.graph);
}

HighwayCell enas_highway_cell() {
  using enum Activation;
  HighwayCell cell{{{},
                    {tanh, 0},
                    {tanh, 1},
                    {relu, 1},
                    {tanh, 3},
                    {tanh, 3},
                    {relu, 3},
                    {relu, 4},
                    {relu, 7},
                    {relu, 8},
                    {relu, 8},
                    {relu, 8}}};
  cell.outputs = cell.loose_ends();
  return cell;
}

}  // namespace snug
