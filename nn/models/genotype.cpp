#include <algorithm>
#include <charconv>
#include <map>
#include <span>
#include <utility>

#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/genotype_source.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

class Parser {
 public:
  Parser(std::string_view text, std::string_view name)
      : tokens_(tokenise_python(text)), at_(find_genotype(tokens_, name)) {}

  std::variant<Genotype, HighwayCell> parse() {
    const std::string_view first = at_ < tokens_.size() ? tokens_[at_].text : "";
    if (first == "recurrent" || first == "concat") return recurrent();
    return convolutional();
  }

 private:
  HighwayCell recurrent() {
    HighwayCell cell{{HighwayNode{}}};
    items(")", [&] {
      const std::string_view field = next();
      if (field != "recurrent" && field != "concat")
        refuse("expected recurrent or concat, got '", field, "'");
      if (field == "concat" ? !cell.outputs.empty() : cell.size() > 1) refuse("'", field, "' is given twice");
      expect("=");
      if (field == "concat") {
        cell.outputs = nodes();
        return;
      }
      list([&] {
        const auto [activation, source] = edge(cell.size(), node_activation_names);
        cell.nodes.push_back({static_cast<Activation>(activation), source});
      });
    });
    if (cell.size() == 1 || cell.outputs.empty()) refuse("'recurrent' or 'concat' is missing or empty");
    cell.validate();
    return cell;
  }

  Genotype convolutional() {
    std::map<std::string_view, std::vector<Edge>> edges;
    std::map<std::string_view, std::vector<int>> outputs;
    items(")", [&] {
      const std::string_view field = next();
      if (edges.contains(field) || outputs.contains(field)) refuse("'", field, "' is given twice");
      if (field == "normal" || field == "reduce") {
        expect("=");
        edges[field] = cell_edges();
      } else if (field == "normal_concat" || field == "reduce_concat") {
        expect("=");
        outputs[field] = nodes();
      } else {
        refuse("expected normal, normal_concat, reduce or reduce_concat, got '", field, "'");
      }
    });
    return {cell("normal", edges["normal"], outputs["normal_concat"]),
            cell("reduce", edges["reduce"], outputs["reduce_concat"])};
  }

  /// All edges in one list, or a list of two for each node.
  std::vector<Edge> cell_edges() {
    std::vector<Edge> edges;
    const auto add_edge = [&] {
      const auto [operation, input] = edge(2 + static_cast<int>(edges.size()) / 2, cell_operation_names);
      edges.push_back({static_cast<CellOperation>(operation), input});
    };
    list([&] {
      if (!opens_list(at_ + 1)) return add_edge();
      const std::size_t before = edges.size();
      list(add_edge);
      if (edges.size() != before + 2) refuse("a node needs two operations, got ", edges.size() - before);
    });
    return edges;
  }

  bool opens_list(std::size_t at) const {
    return at < tokens_.size() && (tokens_[at].text == "(" || tokens_[at].text == "[");
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    fail<InputError>("line ", tokens_[at_ - 1].line, ": ", cause...);
  }

  std::string_view next() {
    if (at_ == tokens_.size()) refuse("the text ends inside the genotype");
    return tokens_[at_++].text;
  }

  bool accept(std::string_view text) {
    const bool found = at_ < tokens_.size() && tokens_[at_].text == text;
    if (found) ++at_;
    return found;
  }

  void expect(std::string_view text) {
    const std::string_view found = next();
    if (static_cast<unsigned char>(found[0]) > 127)
      refuse("a character outside ASCII, such as a curly quote");
    if (found != text) refuse("expected '", text, "', got '", found, "'");
  }

  template <class Item>
  void items(std::string_view closing, const Item& item) {
    while (!accept(closing)) {
      item();
      if (!accept(",")) return expect(closing);
    }
  }

  template <class Item>
  void list(const Item& item) {
    if (accept("(")) return items(")", item);
    expect("[");
    items("]", item);
  }

  int number() {
    const std::string_view text = next();
    int value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value > HighwayCell::max_nodes) {
      refuse("expected a node number up to ", HighwayCell::max_nodes, ", got '", text, "'");
    }
    return value;
  }

  /// An index into `operations`, and the node that it reads.
  std::pair<int, int> edge(int node, std::span<const std::string_view> operations) {
    const bool round = !accept("[");
    if (round) expect("(");
    const std::string_view name = next();
    const auto known = std::ranges::find(operations, name);
    if (static_cast<unsigned char>(name[0]) > 127) refuse("a character outside ASCII, such as a curly quote");
    if (known == operations.end()) {
      std::string names;
      for (const std::string_view each : operations) (names += ' ') += each;
      refuse("unknown operation '", name, "'; expected one of", names);
    }
    expect(",");
    const int input = number();
    if (input >= node) refuse("node ", node, " reads node ", input, ", which does not come before it");
    expect(round ? ")" : "]");
    return {static_cast<int>(known - operations.begin()), input};
  }

  std::vector<int> nodes() {
    std::vector<int> result;
    const bool converted = accept("list") || accept("tuple");
    if (converted) expect("(");
    if (accept("range")) {
      expect("(");
      const int first = number();
      expect(",");
      for (int node = first, end = number(); node < end; ++node) result.push_back(node);
      expect(")");
    } else {
      list([&] { result.push_back(number()); });
    }
    if (converted) expect(")");
    return result;
  }

  static Cell cell(std::string_view name, const std::vector<Edge>& edges, const std::vector<int>& outputs) {
    const int blocks = static_cast<int>(edges.size()) / 2;
    if (edges.empty() || edges.size() % 2 != 0 || blocks > max_blocks) {
      fail<InputError>("'", name, "' needs two operations for each of 1 to ", max_blocks, " blocks, got ",
                       edges.size());
    }
    if (outputs.empty()) fail<InputError>("'", name, "_concat' is missing or empty");
    for (const int node : outputs) {
      if (node >= blocks + 2)
        fail<InputError>("'", name, "_concat' names node ", node, ", but the last is ", blocks + 1);
      if (node < 2 && name == "reduce")
        fail<InputError>("'reduce_concat' names input node ", node, ", which is not reduced");
    }
    Cell result{{}, outputs};
    for (std::size_t i = 0; i < edges.size(); i += 2) result.blocks.push_back({edges[i], edges[i + 1]});
    return result;
  }

  std::vector<PythonToken> tokens_;
  std::size_t at_;
};

void print(std::ostream& out, const char* name, const Cell& cell) {
  out << name << "=[";
  for (const char* comma = ""; const auto& block : cell.blocks) {
    for (const Edge& edge : block) {
      out << std::exchange(comma, ", ") << "('" << cell_operation_names[static_cast<int>(edge.operation)]
          << "', " << edge.input << ')';
    }
  }
  out << "], " << name << "_concat=[";
  for (const char* comma = ""; const int node : cell.outputs) out << std::exchange(comma, ", ") << node;
  out << ']';
}

}  // namespace

std::variant<Genotype, HighwayCell> parse_genotype(std::string_view text, std::string_view name) {
  return Parser(text, name).parse();
}

std::string to_string(const Genotype& genotype) {
  std::ostringstream out;
  print(out << "Genotype(", "normal", genotype.normal);
  print(out << ", ", "reduce", genotype.reduction);
  out << ')';
  return out.str();
}

std::string to_string(const HighwayCell& cell) {
  std::ostringstream out;
  out << "Genotype(recurrent=[";
  for (int node = 1; node < cell.size(); ++node) {
    const auto [activation, source] = cell.nodes[node];
    out << (node > 1 ? ", ('" : "('") << node_activation_names.at(static_cast<int>(activation)) << "', "
        << source << ')';
  }
  out << "], concat=[";
  for (const char* comma = ""; const int node : cell.outputs) out << std::exchange(comma, ", ") << node;
  out << "])";
  return out.str();
}

}  // namespace snug
