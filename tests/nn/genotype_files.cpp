// Genotypes as people hold them: in modules, in logs, and in the forms that ports of DARTS print.
#include <snug/nn/models/genotype.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

/// One block, which the number of its second input tells from the other.
std::string cell(int input) {
  return "Genotype(recurrent=[('tanh', 0), ('relu', " + std::to_string(input) + ")], concat=[2])";
}

int input_of(const std::string& text, std::string_view name = {}) {
  return std::get<HighwayCell>(parse_genotype(text, name)).nodes.back().source;
}

}  // namespace

TEST_CASE("a genotype is chosen from a module by its name or by an alias") {
  const std::string module = "class Genotype(NamedTuple):\n  pass\nFIRST = " + cell(0) +
                             "\n# OLD = " + cell(0) + "\nSECOND: Genotype = genotypes." + cell(1) +
                             "\nBROKEN = Genotype(normal=[('gelu', 0)])\nBEST = SECOND  # so far\n"
                             "A = B = BEST\nSECOND = FIRST";
  CHECK(input_of(module, "FIRST") == 0);
  CHECK(input_of(module, "SECOND") == 0);  // bound again at the end
  for (const char* alias : {"BEST", "A", "B"}) CHECK(input_of(module, alias) == 1);
  CHECK_HAS(error_of([&] { input_of(module); }),
            "FIRST, SECOND, BROKEN, BEST, A, B; choose one as FILE:NAME");
  CHECK_HAS(error_of([&] { input_of(module, "OLD"); }), "no genotype is named 'OLD'; it has FIRST, SECOND");
  CHECK_HAS(error_of([&] { input_of(module, "BROKEN"); }), "line 6: unknown operation 'gelu'");
  CHECK(input_of("ONLY = " + cell(1) + "\nBEST = ONLY\n") == 1);
  CHECK(input_of("cells = {'v1': " + cell(0) + ", \"v2\": " + cell(1) + "}", "v1") == 0);
}

TEST_CASE("a log gives its last genotype") {
  for (const std::string start :
       {"", "genotype = ", "10:00 AM genotype = ", "INFO:root:best = ", "epoch #3 it's "}) {
    for (const char* end : {"\n", "\r\n", "\r"}) {
      std::ostringstream log;
      log << start << cell(0) << end << "valid_acc 81.2" << end << start << cell(1) << end;
      CHECK(input_of(log.str()) == 1);
    }
  }
  CHECK_HAS(error_of([] { input_of(cell(0), "BEST"); }), "have no names");
}

TEST_CASE("a list for each node, and list(range()), mean what the flat form does") {
  const auto parse = [](const std::string& edges, const std::string& outputs) {
    return std::get<Genotype>(parse_genotype("Genotype(normal=" + edges + ", normal_concat=" + outputs +
                                             ", reduce=" + edges + ", reduce_concat=" + outputs + ")"));
  };
  const Genotype flat =
      parse("[('relu', 0), ('skip_connect', 1), ('max_pool_3x3', 2), ('relu', 0)]", "[2, 3]");
  CHECK(parse("[[('relu', 0), ('skip_connect', 1)], [('max_pool_3x3', 2), ('relu', 0)]]",
              "list(range(2, 4))") == flat);
  CHECK(parse("((['relu', 0], ['skip_connect', 1]), (('max_pool_3x3', 2), ('relu', 0)),)",
              "tuple(range(2, 4))") == flat);
  CHECK_HAS(error_of([&] { parse("[[('relu', 0)], [('relu', 0), ('relu', 1), ('relu', 2)]]", "[2]"); }),
            "a node needs two operations, got 1");
}

}  // namespace snug::test
