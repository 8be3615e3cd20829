#include <algorithm>

#include <snug/nas/candidates.hpp>
#include <snug/nas/devices/microcontroller.hpp>
#include <snug/nas/evolution.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nn/models/mobilenets.hpp>
#include <snug/nn/train/mirror_test.hpp>
#include <snug/tensor/statistics.hpp>

#include "problems.hpp"
#include "support.hpp"

namespace snug::test {

TEST_CASE("Ultra-thin MobileNet is a point of the compact space") {
  const CompactSpace space({{32},
                            {22},
                            {2},
                            {{{22}, {1}},
                             {{44}, {2}},
                             {{88}, {1}},
                             {{88}, {2}},
                             {{176}, {1}},
                             {{176}, {2}},
                             {{353}, {2}},
                             {{502}, {1}}},
                            8,
                            1,
                            false});
  const Graph graph = space.build(
      space.choose([&](int decision) { return space.decisions()[decision].name == "activation" ? 2 : 0; }),
      {}, Purpose::inference);
  const auto unnamed = [](const Graph& named) {
    return named.edited([](int, Layer& layer) { layer.name.clear(); });
  };
  CHECK(unnamed(graph) == unnamed(mobilenet(MobileNet::ultra_thin, 0.69, {})));
}

TEST_CASE("a pooled block also reads a max pool, and its residual passes by the last activation") {
  const Graph graph =
      build_compact({16, 8, 1, Activation::hard_swish, true, {{BlockKind::pooled, 2, 12}}}, {});
  const auto first = [&](LayerKind kind) { return *std::ranges::find(graph.layers(), kind, &Layer::kind); };
  const Layer joined = first(LayerKind::concatenate);
  CHECK(joined.shape == MapShape{8, 8, 16});
  CHECK(graph[joined.inputs[0]].window == Window::square(5, 2));
  CHECK(graph[joined.inputs[1]].kind == LayerKind::max_pool);
  CHECK(graph[first(LayerKind::add).inputs[0]].kind == LayerKind::batch_norm);
}

TEST_CASE("the space scales itself to a budget, and its candidates are cut or grown to fill it") {
  Objective tiny{board_device("board", {}), {{resources::ram(), 16 << 10}, {resources::flash(), 64 << 10}}};
  tiny.device.int8 = true;
  const Objective large{host_device(), {{resources::macs(), 2e8}, {resources::parameters(), 1e6}}};
  for (const Objective& objective : {tiny, large}) {
    const std::vector<int> resolutions = resolutions_within(objective, {}, {16, 24, 32, 48, 64, 96, 128});
    CHECK((objective.device.int8 ? resolutions.back() <= 64 : resolutions.back() == 128));
    const CompactSpace space(compact_space_around(objective, {}, resolutions));
    const Problem problem = problem_of(space, {}, objective);
    std::vector<double> shares;
    for (int seed = 0; seed < cases(40); ++seed) {
      const Architecture filled = fill_budget(problem, space.uniform(Random(seed)));
      shares.push_back(objective.fullness(problem.costs(filled)));
      const Graph graph = space.build(filled, {}, Purpose::proxy);
      const Json file = architecture_to_json(space, filled);
      CHECK(space_from_json(file)->build(choices_from_json(space, file["choices"]), {}, Purpose::proxy) ==
            graph);
    }
    CHECK((median(shares) > 0.9 && std::ranges::max(shares) <= 1));
  }
}

TEST_CASE("evolution climbs a made-up reward") {
  const CompactSpace space(compact_space_around({host_device()}, {}, {32}));
  Evolution evolution(space);
  const auto reward = [](const Architecture& a) {
    return 1 + static_cast<float>(std::ranges::count(a.choices, 1));
  };
  float first = 0, last = 0;
  for (int update = 0; update < 80; ++update) {
    std::vector<Episode> episodes;
    last = 0;
    for (int i = 0; i < 10; ++i) {
      const Architecture drawn = evolution.sample(Random(update).fork(i));
      last += episodes.emplace_back(Episode{drawn, reward(drawn)}).reward / 10;
    }
    evolution.learn(episodes);
    if (update == 0) first = last;
  }
  CHECK(last > first + 6);
}

TEST_CASE("soft costs combine linearly or by Chebyshev's rule, and the Pareto front drops what is beaten") {
  Objective objective{host_device(), {}, {performance(1), less_of(resources::macs(), 0.5, 100)}};
  Costs costs;
  costs.macs = 60;
  CHECK(objective.reward(costs, 0.8) == doctest::Approx(0.8 + 0.5 * 0.4));
  objective.chebyshev = true;
  CHECK(objective.reward(costs, 0.8) == doctest::Approx(1 - 0.5 * 0.6));
  CHECK(objective.reward(costs, 0.5) == doctest::Approx(0.5));

  std::vector<Candidate> group;
  for (const auto& [macs, score] : {std::pair{30, 0.6F}, {50, 0.55F}, {90, 0.8F}, {10, 0.2F}, {95, 0.8F}}) {
    costs.macs = macs;
    group.push_back({.costs = costs, .proxy_score = score});
  }
  const CompactSpace space(compact_space_around({host_device()}, {}, {32}));
  std::vector<std::int64_t> front;
  for (const Candidate& candidate : pareto_front(group, {space, {}, objective}))
    front.push_back(candidate.costs.macs);
  CHECK(front == std::vector<std::int64_t>{90, 30, 10});
}

TEST_CASE("stripes may be mirrored, and left and right arrows may not" * doctest::skip(emulated())) {
  ImageSet set = patterns(600, 12, 1);
  CHECK(mirroring_keeps_labels(hold_out_validation(set), 150));
  Random random(1);
  for (int i = 0; i < set.size(); ++i) {
    if (set.labels[i] == 2) continue;
    std::uint8_t* picture = &set.pixels[i * set.shape.count()];
    std::generate_n(picture, set.shape.count(), [&] { return static_cast<std::uint8_t>(random.below(60)); });
    const int top = random.between(0, 5), tip = random.between(4, 7);
    for (int y = 0; y < 7; ++y)
      picture[(top + y) * 12 + tip + (set.labels[i] == 0 ? 1 : -1) * std::abs(y - 3)] = 255;
  }
  CHECK(!mirroring_keeps_labels(hold_out_validation(set), 150));
}

}  // namespace snug::test
