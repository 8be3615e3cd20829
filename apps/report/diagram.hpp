// Boxes and arrows, laid out in rows (Sugiyama et al. 1981).
#pragma once

#include <snug/apps/report/markup.hpp>

namespace snug {

struct Box {
  enum Tone { plain, weights, joins };
  std::string text;
  Tone tone = plain;
  std::vector<int> inputs;  // earlier boxes
};

std::string draw_diagram(const std::vector<Box>& boxes, const std::string& description);

}  // namespace snug
