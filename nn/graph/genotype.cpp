#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <span>
#include <utility>

#include <snug/nn/graph/genotype.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

struct Token {
  std::string_view text;
  int line;
};

/// Words, numbers and single marks. Quotes only ever surround a word, so they are dropped.
std::vector<Token> tokenise(std::string_view text) {
  const auto in_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  std::vector<Token> tokens;
  int line = 1;
  for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
    const char first = text[at];
    length = first == '#' ? std::min(text.find_first_of("\r\n", at), text.size()) - at : 1;
    while (in_word(first) && at + length < text.size() && in_word(text[at + length])) ++length;
    if (first == '\n') ++line;
    if (std::string_view(" \t\r\n\\#'\"").find(first) == std::string_view::npos)
      tokens.push_back({text.substr(at, length), line});
  }
  return tokens;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenise(text)) {}

  std::variant<Genotype, HighwayCell> parse() {
    seek_genotype();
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
        list([&, &own = edges[field]] {
          const auto [operation, input] = edge(2 + static_cast<int>(own.size()) / 2, cell_operation_names);
          own.push_back({static_cast<CellOperation>(operation), input});
        });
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

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    fail<InputError>("line ", tokens_[at_ - 1].line, ": ", cause...);
  }

  void seek_genotype() {
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (tokens_[i - 1].text != "Genotype" || tokens_[i].text != "(") continue;
      if (std::exchange(at_, i + 1) > 0) refuse("a second genotype; keep one to a file");
    }
    if (at_ == 0)
      fail<InputError>("expected an architecture.json or a DARTS 'Genotype(normal=[...], ...)' in UTF-8");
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
    if (error != std::errc() || end != text.end() || value > HighwayCell::most_nodes) {
      refuse("expected a node number up to ", HighwayCell::most_nodes, ", got '", text, "'");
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
    if (accept("range")) {
      expect("(");
      const int first = number();
      expect(",");
      for (int node = first, end = number(); node < end; ++node) result.push_back(node);
      expect(")");
    } else {
      list([&] { result.push_back(number()); });
    }
    return result;
  }

  static Cell cell(std::string_view name, const std::vector<Edge>& edges, const std::vector<int>& outputs) {
    const int blocks = static_cast<int>(edges.size()) / 2;
    if (edges.empty() || edges.size() % 2 != 0 || blocks > most_blocks) {
      fail<InputError>("'", name, "' needs two operations for each of 1 to ", most_blocks, " blocks, got ",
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

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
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

std::variant<Genotype, HighwayCell> parse_genotype(std::string_view text) { return Parser(text).parse(); }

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
