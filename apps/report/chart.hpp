// Charts as SVG, sized for a phone.
#pragma once

#include <optional>

#include <snug/apps/report/markup.hpp>

namespace snug {

struct Point {
  double x, y;
};

struct Series {
  enum class Mark { dots, rings, line, columns };
  std::string name;  // for the legend, if not empty
  Mark mark;
  const char* colour;
  std::vector<Point> points;
};

struct Axis {
  std::string title;
  std::optional<double> limit;  // what lies beyond is shaded
  bool from_zero = false;
};

/// Points that are not finite are left out, and thousands of dots are thinned.
std::string draw_chart(const Axis& x, const Axis& y, std::vector<Series> all);

/// Each spoke has a figure as a multiple of the baseline's.
std::string draw_radar(const std::vector<std::pair<std::string, double>>& spokes,
                       const std::string& baseline);

}  // namespace snug
