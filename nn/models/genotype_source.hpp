// Finding one genotype in a Python module or in a search's log. genotype.hpp parses it.
#pragma once

#include <string_view>
#include <vector>

namespace snug {

/// A word, a number or a single mark, as a view of the text.
struct PythonToken {
  std::string_view text;
  int line = 0;
  bool quoted = false;  // a quote stands right before it
};

/// Comments are dropped, and so are quotes, which in a genotype only ever surround a word.
std::vector<PythonToken> tokenise_python(std::string_view text);

/// The index of the token after the `Genotype(` that `name` stands for. Without a name it is the last in the
/// text, unless the text defines several under different names. Throws an InputError that lists the names.
std::size_t find_genotype(const std::vector<PythonToken>& tokens, std::string_view name);

}  // namespace snug
