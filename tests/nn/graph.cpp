#include <snug/nn/graph/builder.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/parameters.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("the named models have their published sizes") {
  const Counts enas = count(build_cell_network(enas_cells(), {}, {}, Purpose::inference)),
               resnet = count(resnet_8({}));
  CHECK(enas.parameters == 4'394'710);
  CHECK(enas.macs / 1'000'000 == 693);
  CHECK(resnet.parameters == 77'946);
  CHECK(resnet.macs / 100'000 == 125);
}

TEST_CASE("the network for training is the costed one plus drop-path and the tower") {
  const Graph training = build_cell_network(enas_cells(), {1, 4}, {}, Purpose::training);
  CHECK(training.outputs().size() == 2);
  CHECK(training.for_inference() == build_cell_network(enas_cells(), {1, 4}, {}, Purpose::inference));
}

TEST_CASE("layers of one name share their parameters, and activations are counted by lifetime") {
  GraphBuilder net;
  const int x = net.input({2, 2, 3});
  net.graph.add_output(net.add(x, net.convolution(net.convolution(x, "tied", 3), "tied", 3)));
  CHECK(count(net.graph).parameters == 9);
  CHECK(count(net.graph).macs == 72);
  CHECK(peak_activations(net.graph) == 36);
  CHECK_HAS(error_of<std::invalid_argument>([&] { net.add(x, net.convolution(x, "wide", 4)); }),
            "do not match");
  CHECK_HAS(error_of<std::invalid_argument>([&] { net.relu(99); }), "no layer 99");
}

TEST_CASE("a graph survives JSON") {
  for (const Purpose purpose : {Purpose::proxy, Purpose::training}) {
    const Graph graph = build_cell_network(enas_cells(), {1, 5}, {{7, 9, 1}, 3}, purpose);
    CHECK(graph_from_json(Json::parse(to_text(graph_to_json(graph)))) == graph);
  }
}

TEST_CASE("genotypes are read as Python writes them") {
  const auto parse = [](std::string_view text) { return std::get<Genotype>(parse_genotype(text)); };
  const Genotype genotype = parse(
      "\xEF\xBB\xBF# found on a Tuesday\r\nGenotype = namedtuple('Genotype', 'normal normal_concat reduce "
      "reduce_concat')\r\n"
      "MINE = Genotype(\r\n  normal = [('sep_conv_7x7', 0), (\"dil_conv_3x3\", 1),  # one block\r\n  ],\r\n"
      "  normal_concat=[0, 2], reduce=[['conv_7x1_1x7', 1], ('dil_conv_5x5', 0)], reduce_concat=range(2, "
      "3))\r\n");
  CHECK(genotype.normal.blocks[0][1] == Edge{CellOperation::dilated_3, 1});
  CHECK(genotype.normal.outputs == std::vector{0, 2});
  CHECK(genotype.reduction.outputs == std::vector{2});
  CHECK(parse(to_string(genotype)) == genotype);
  CHECK(parse(to_string(enas_cells())) == enas_cells());
}

TEST_CASE("a malformed genotype is refused with the cause") {
  const std::string good = to_string(enas_cells());
  const auto error = [&](const std::string& from, const std::string& to) {
    return error_of([&] { parse_genotype(std::string(good).replace(good.find(from), from.size(), to)); });
  };
  CHECK_HAS(error("avg_pool_3x3", "\nconv_9x9"), "line 2: unknown operation 'conv_9x9'");
  CHECK_HAS(error("'avg_pool_3x3', 0", "'avg_pool_3x3', 2"), "node 2 reads node 2");
  CHECK_HAS(error("('avg_pool_3x3', 0), ", ""), "two operations for each");
  CHECK_HAS(error("normal_concat=[2", "normal_concat=[9"), "names node 9");
  CHECK_HAS(error("reduce_concat=[2", "reduce_concat=[0"), "not reduced");
  CHECK_HAS(error("reduce=", "reduction="), "got 'reduction'");
  CHECK_HAS(error("'avg",
                  "\xE2\x80\x98"
                  "avg"),
            "curly quote");
  CHECK_HAS(error_of([&] { parse_genotype(good.substr(0, 37)); }), "ends inside");
  CHECK_HAS(error_of([] { parse_genotype(""); }), "expected");
}

TEST_CASE("a model file holds everything, and a damaged one is refused by name") {
  const TemporaryFolder folder;
  const std::string path = folder / "model.safetensors";
  const Graph graph = resnet_8({{8, 8, 1}, 2});
  const Model model{
      graph, ParameterStore(Random(1)).values_for(graph), {{0.1F}, {70}}, {"\"cat\"", "h\xC3\xBCnd"}};
  save_model(model, path);
  const Model loaded = load_model(path);
  CHECK((loaded.graph == graph && loaded.normalisation == model.normalisation &&
         loaded.labels == model.labels));
  REQUIRE(loaded.weights.size() == model.weights.size());
  for (const auto& [name, tensor] : model.weights)
    CHECK(to_vector(loaded.weights.at(name)) == to_vector(tensor));

  const std::string good = read_file(path);
  const auto error = [&](const std::string& bytes) {
    write_file(path, bytes);
    return error_of([&] { load_model(path); });
  };
  const auto edited = [&](const std::function<void(TensorFile&)>& edit) {
    TensorFile file = from_safetensors(good);
    edit(file);
    return to_safetensors(file);
  };
  CHECK_HAS(error(good.substr(0, good.size() - 1)), path + ": truncated");
  CHECK_HAS(error(good.substr(0, 100)), path + ": truncated");
  CHECK_HAS(error("some other file"), path + ": not a safetensors file");
  CHECK_HAS(error(edited([](TensorFile& f) { f.metadata.clear(); })), "not a snug-model file");
  CHECK_HAS(error(edited([](TensorFile& f) { f.metadata["version"] = "99"; })), "version 99 is unknown");
  CHECK_HAS(error(edited([](TensorFile& f) { f.tensors.erase("stem.weight"); })), "its checksum is wrong");
  const auto erase_without_checksum = [](TensorFile& f) {
    f.tensors.erase("stem.weight");
    f.metadata["version"] = "2";
  };
  CHECK_HAS(error(edited(erase_without_checksum)), "'stem.weight'");
}

}  // namespace snug::test
