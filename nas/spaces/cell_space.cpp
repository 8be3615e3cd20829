#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int searched_operations = 6;  // the first of CellOperation
constexpr std::array<const char*, 2> cell_names{"normal", "reduction"};

}  // namespace

CellSpace::CellSpace(const CellSpaceSettings& settings) : settings_(settings) {
  const int fewest = settings.fewest_blocks, most = settings.most_blocks;
  if (fewest < 1 || fewest > most || most > most_blocks) {
    fail<InputError>("a cell's range of blocks must lie within 1 to ", most_blocks, ", got ", fewest, " to ",
                     most);
  }
  for (const std::string cell : cell_names)
    declare({cell + ".blocks", cell + " blocks", numbered(fewest, most)});

  const std::vector<std::string> operations(cell_operation_names.begin(),
                                            cell_operation_names.begin() + searched_operations);
  for (int cell = 0; cell < 2; ++cell) {
    std::vector<int> anchors{-1, -2};
    for (int node = 2; node < most + 2; ++node) {
      const int needed = std::max(0, node - 1 - fewest);
      int last = 0;
      for (const char* slot : {".left", ".right"}) {
        const std::string edge = cell_names[cell] + (".node" + std::to_string(node)) + slot;
        declare({edge + ".input", "input", numbered(0, node - 1), anchors, cell, needed});
        last = declare({edge + ".operation", "operation", operations, {}, cell, needed});
      }
      anchors.push_back(last);
    }
  }
}

Genotype CellSpace::genotype(const Architecture& architecture) const {
  const auto cell = [&](int index) {
    const int* choice = &architecture.choices.at(2 + index * 4 * settings_.most_blocks);
    Cell result;
    result.blocks.resize(settings_.fewest_blocks + architecture.choices[index]);
    for (auto& block : result.blocks) {
      for (Edge& edge : block) {
        edge.input = *choice++;
        edge.operation = static_cast<CellOperation>(*choice++);
      }
    }
    result.outputs = result.loose_ends();
    return result;
  };
  return {cell(0), cell(1)};
}

Graph CellSpace::build(const Architecture& architecture, const Task& task, Purpose purpose) const {
  return build_cell_network(genotype(architecture),
                            purpose == Purpose::proxy ? settings_.proxy : settings_.size, task, purpose);
}

std::string CellSpace::describe(const Architecture& architecture) const {
  return to_string(genotype(architecture));
}

}  // namespace snug
