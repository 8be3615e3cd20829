#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <snug/apps/report/diagram.hpp>

namespace snug {
namespace {

constexpr double box_height = 22, row_pitch = 44, gap = 10, letter_width = 6.9;

/// A box, or the place where the edges from one pass through a row.
struct Place {
  int box = -1, row = 0;
  double width = 0, x = 0;
  std::vector<int> above, below;
};

class Layout {
 public:
  explicit Layout(const std::vector<Box>& boxes) {
    std::vector<int> lowest;  // by box: the place that its edges have reached
    for (const Box& box : boxes) {
      int row = 0;
      for (const int input : box.inputs) row = std::max(row, places[own_[input]].row + 1);
      const int place =
          add({static_cast<int>(own_.size()), row, 14 + letter_width * static_cast<double>(box.text.size())});
      for (const int input : box.inputs) {
        while (places[lowest[input]].row < row - 1) {
          const int passing = add({-1, places[lowest[input]].row + 1});
          link(std::exchange(lowest[input], passing), passing);
        }
        int from = lowest[input];
        while (places[from].row >= row) from = places[from].above[0];
        link(from, place);
      }
      own_.push_back(place);
      lowest.push_back(place);
    }
    for (int pass = 0; pass < 4; ++pass) {
      for (std::vector<int>& row : rows) arrange(row, &Place::above);
      for (auto row = rows.rbegin(); pass < 3 && row != rows.rend(); ++row) arrange(*row, &Place::below);
    }
  }

  std::vector<Place> places;
  std::vector<std::vector<int>> rows;

 private:
  int add(const Place& place) {
    rows.resize(std::max<std::size_t>(rows.size(), place.row + 1));
    places.push_back(place);
    return rows[place.row].emplace_back(static_cast<int>(places.size()) - 1);
  }

  void link(int from, int to) {
    places[from].below.push_back(to);
    places[to].above.push_back(from);
  }

  /// Each wants to be in line with its neighbours on one side, with boxes far more than with passing edges.
  /// Those that would then overlap move as one group, to the weighted mean of their wishes.
  void arrange(std::vector<int>& row, std::vector<int> Place::*side) {
    const auto weight = [](const Place& place) { return place.box < 0 ? 1e-3 : 1; };
    for (const int index : row) {
      double sum = 0, total = 0;
      for (const int other : places[index].*side) {
        sum += weight(places[other]) * places[other].x;
        total += weight(places[other]);
      }
      if (total > 0) places[index].x = sum / total + (places[index].box < 0 ? 1 : 0);
    }
    std::ranges::stable_sort(row, {}, [&](int index) { return places[index].x; });

    struct Group {
      std::size_t size;
      double left, width, weight;
    };
    std::vector<Group> groups;
    for (const int index : row) {
      const Place& place = places[index];
      Group group{1, place.x - (place.width + gap) / 2, place.width + gap, weight(place)};
      for (; !groups.empty() && groups.back().left + groups.back().width > group.left; groups.pop_back()) {
        const Group& before = groups.back();
        const double total = before.weight + group.weight;
        group = {before.size + group.size,
                 std::lerp(before.left, group.left - before.width, group.weight / total),
                 before.width + group.width, total};
      }
      groups.push_back(group);
    }
    for (auto next = row.begin(); Group & group : groups) {
      for (std::size_t i = 0; i < group.size; ++i, ++next) {
        places[*next].x = group.left + (places[*next].width + gap) / 2;
        group.left += places[*next].width + gap;
      }
    }
  }

  std::vector<int> own_;  // by box: its place
};

}  // namespace

std::string draw_diagram(const std::vector<Box>& boxes, const std::string& description) {
  const Layout layout(boxes);
  double left = INFINITY, right = -INFINITY;
  for (const Place& place : layout.places) {
    left = std::min(left, place.x - place.width / 2 - gap);
    right = std::max(right, place.x + place.width / 2 + gap);
  }
  constexpr std::array fills{"#f1f5f9", "#dbeafe", "#fef3c7"};
  std::string edges, shapes;
  for (const Place& place : layout.places) {
    const double x = place.x - left, top = gap + place.row * row_pitch,
                 end_above = top - (row_pitch - box_height);
    for (const int other : place.above)
      edges += fmt::format("M{0:.0f} {1:.0f}C{0:.0f} {2:.0f} {3:.0f} {2:.0f} {3:.0f} {4:.0f}",
                           layout.places[other].x - left, end_above, (end_above + top) / 2, x, top);
    if (place.box < 0) {
      edges += fmt::format("v{}", box_height);
      continue;
    }
    const Box& box = boxes[place.box];
    shapes += fmt::format(
                  R"(<rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}" rx="5" fill="{}" stroke="{}"/>)",
                  x - place.width / 2, top, place.width, box_height, fills[box.tone], colour::muted) +
              svg_text(x, top + 15, "middle", box.text) + '\n';
  }
  return svg(
      right - left, static_cast<double>(layout.rows.size()) * row_pitch, description,
      fmt::format(
          R"(<rect width="100%" height="100%" fill="white"/><path d="{}" fill="none" stroke="#64748b" stroke-width="1.3"/>{})",
          edges, shapes));
}

}  // namespace snug
