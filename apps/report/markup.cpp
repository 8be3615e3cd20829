#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/report/markup.hpp>

namespace snug {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : printable(text))
    result += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                           : fmt::format("&#{};", int{c});
  return result;
}

std::string svg(double width, double height, const std::string& description, const std::string& markup) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(role="img" aria-label="{2}" font-family="sans-serif" font-size="12">{3}</svg>)"
      "\n",
      width, height, escaped(description), markup);
}

std::string svg_text(double x, double y, const char* anchor, const std::string& text, const char* fill) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)", x, y, anchor,
                     fill, escaped(text));
}

std::string card(const std::string& title, const std::string& markup, const std::string& caption, bool wide) {
  return fmt::format("<figure{}><h3>{}</h3>{}<figcaption>{}</figcaption></figure>\n",
                     wide ? R"( class="wide")" : "", escaped(title), markup, escaped(caption));
}

std::string section(const std::string& title, const std::string& markup) {
  return markup.empty() ? "" : fmt::format("<h2>{}</h2>\n<section>{}</section>\n", escaped(title), markup);
}

std::string bars(const std::vector<Bar>& rows) {
  std::string markup;
  for (const auto& [label, text, note, share] : rows) {
    markup +=
        fmt::format("<dt>{}</dt><dd>{} <small>{}</small>", escaped(label), escaped(text), escaped(note));
    if (share >= 0)
      markup += fmt::format(R"(<div class="bar"><div style="width:{:.1f}%;background:{}"></div></div>)",
                            100 * std::min(share, 1.0), share > 1 ? colour::limit : colour::main);
    markup += "</dd>";
  }
  return "<dl>" + markup + "</dl>";
}

}  // namespace snug
