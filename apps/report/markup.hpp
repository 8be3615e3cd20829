// Pieces of HTML and SVG. A parameter named `markup` is trusted; all other text is escaped.
#pragma once

#include <string>
#include <vector>

namespace snug {

namespace colour {
constexpr const char *main = "#2563eb", *accent = "#d97706", *limit = "#dc2626", *muted = "#94a3b8",
                     *text = "#1e293b";
}

std::string escaped(const std::string& text);

/// A whole picture, which can also stand as a file of its own.
std::string svg(double width, double height, const std::string& description, const std::string& markup);
/// `anchor` is start, middle or end.
std::string svg_text(double x, double y, const char* anchor, const std::string& text,
                     const char* fill = colour::text);

/// A titled picture with a caption. A wide one takes the whole row.
std::string card(const std::string& title, const std::string& markup, const std::string& caption,
                 bool wide = false);
/// Nothing, if there are no cards.
std::string section(const std::string& title, const std::string& markup);

struct Bar {
  std::string label, text, note;
  double share = -1;  // of the bar that is filled; negative for no bar
};
std::string bars(const std::vector<Bar>& rows);

}  // namespace snug
