#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>

#include <snug/nn/models/genotype_source.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Whether `rest_of_line`, from a '#' on, belongs to a log's "epoch #3 genotype = Genotype(...)".
bool is_number_sign(std::string_view rest_of_line) {
  return rest_of_line.size() > 1 && std::isdigit(static_cast<unsigned char>(rest_of_line[1])) != 0;
}

/// The names in a text, bound from top to bottom as Python would bind them.
class Definitions {
 public:
  explicit Definitions(const std::vector<PythonToken>& tokens) : tokens_(tokens) {
    for (Place at = 0; at < std::ssize(tokens); ++at) {
      if (text(at) == "Genotype" && text(at + 1) == "(" && text(at - 1) != "class" && text(at - 1) != "def") {
        last = static_cast<std::size_t>(at + 2);
        const bool qualified = text(at - 1) == ".";  // genotypes.Genotype(
        bind(qualified ? at - 2 : at, last);
      } else if (const auto known = by_name.find(text(at)); known != by_name.end() && starts_line(at + 1)) {
        bind(at, known->second);  // an alias: BEST = SECOND
      }
    }
  }

  /// "FIRST, SECOND, BEST"
  std::string listed() const {
    std::string list;
    for (const std::string_view name : names) (list += list.empty() ? "" : ", ") += name;
    return list;
  }

  std::size_t last = 0;  // 0 if there is no genotype
  std::map<std::string_view, std::size_t> by_name;
  std::vector<std::string_view> names;  // in the text's order

 private:
  using Place = std::ptrdiff_t;

  bool is_inside(Place at) const { return at >= 0 && at < std::ssize(tokens_); }
  std::string_view text(Place at) const { return is_inside(at) ? tokens_[at].text : ""; }
  bool starts_line(Place at) const {
    return !is_inside(at) || !is_inside(at - 1) || tokens_[at - 1].line != tokens_[at].line;
  }

  /// Gives `genotype` the names that stand before the expression at `value`: `A = B = ` or `A: Genotype = `
  /// at the start of a line, or a dictionary's `'A': `. In a log, a time or a level starts the line instead.
  void bind(Place value, std::size_t genotype) {
    std::vector<std::string_view> targets;
    Place first = value;
    if (text(value - 1) == ":" && is_inside(value - 2) && tokens_[value - 2].quoted) {
      targets.push_back(text(value - 2));
    } else {
      while (text(first - 1) == "=" && is_inside(first - 2)) {
        first -= text(first - 2) == "Genotype" && text(first - 3) == ":" && is_inside(first - 4) ? 4 : 2;
        targets.push_back(text(first));
      }
      if (!starts_line(first)) return;
    }
    std::ranges::reverse(targets);
    for (const std::string_view name : targets) {
      if (by_name.insert_or_assign(name, genotype).second) names.push_back(name);
    }
  }

  const std::vector<PythonToken>& tokens_;
};

}  // namespace

std::vector<PythonToken> tokenise_python(std::string_view text) {
  std::vector<PythonToken> tokens;
  int line = 1;
  for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
    const char first = text[at];
    length = 1;
    if (first == '#') {
      const std::string_view rest = text.substr(at, text.find_first_of("\r\n", at) - at);
      const bool mid_line = !tokens.empty() && tokens.back().line == line && in_word(tokens.back().text[0]);
      if (!mid_line || !is_number_sign(rest)) length = rest.size();
    }
    while (in_word(first) && at + length < text.size() && in_word(text[at + length])) ++length;
    if (first == '\n' || (first == '\r' && text.substr(at + 1, 1) != "\n")) ++line;
    if (std::string_view(" \t\r\n\\#'\"").find(first) == std::string_view::npos)
      tokens.push_back(
          {text.substr(at, length), line, at > 0 && (text[at - 1] == '\'' || text[at - 1] == '"')});
  }
  return tokens;
}

std::size_t find_genotype(const std::vector<PythonToken>& tokens, std::string_view name) {
  const Definitions found(tokens);
  if (found.last == 0)
    fail<InputError>(
        "expected, in UTF-8, an architecture.json, a description such as '32 px, stem 16, ...' with plain "
        "spaces, or a DARTS 'Genotype(normal=[...], ...)'");
  if (!name.empty()) {
    if (const auto chosen = found.by_name.find(name); chosen != found.by_name.end()) return chosen->second;
    if (found.names.empty())
      fail<InputError>("its genotypes have no names; leave out ':", name, "' for the last");
    fail<InputError>("no genotype is named '", name, "'; it has ", found.listed());
  }
  std::set<std::size_t> named;
  for (const auto& entry : found.by_name) named.insert(entry.second);
  if (named.size() > 1) {
    fail<InputError>("it has several genotypes: ", found.listed(),
                     "; choose one as FILE:NAME, by adding ':", found.names.back(), "' to the file's name");
  }
  return found.last;
}

}  // namespace snug
