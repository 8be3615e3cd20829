// What the model got wrong on the test split, and the training pictures whose labels are in doubt.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <snug/apps/report/markup.hpp>
#include <snug/apps/report/sections.hpp>

namespace snug {
namespace {

constexpr std::size_t max_classes = 20;

std::string confusion_card(const Json& cells, const std::vector<std::string>& labels) {
  std::map<std::pair<int, int>, int> counts;
  std::vector<int> sizes(labels.size()), wrong(labels.size()), shown(labels.size());
  for (const Json& cell : cells) {
    const int label = whole_number(cell.at(0)), said = whole_number(cell.at(1)),
              count = whole_number(cell.at(2));
    counts[{label, said}] = count;
    sizes.at(label) += count;
    for (const int own : {label, said}) wrong.at(own) += label == said ? 0 : count;
  }
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, std::greater(), [&](int label) { return wrong[label]; });
  shown.resize(std::min(shown.size(), max_classes));
  std::ranges::sort(shown);

  std::string table = "<tr><td></td>";
  for (const int said : shown)
    table += fmt::format(R"(<th scope="col"><bdi>{}</bdi></th>)", escaped(labels[said]));
  for (const int label : shown) {
    table += fmt::format(R"(</tr><tr><th scope="row"><bdi>{}</bdi></th>)", escaped(labels[label]));
    for (const int said : shown) {
      const int count = counts[{label, said}];
      const double strength =
          std::sqrt(1.0 * count / std::max(sizes[label], 1));  // so that rare mistakes show
      table += fmt::format(R"(<td style="background:{}{:02x}">{}</td>)",
                           label == said ? colour::main : colour::limit, std::lround(130 * strength),
                           count == 0 ? "" : std::to_string(count));
    }
  }
  return card("Confusion matrix", R"(<div class="scrolls"><table>)" + table + "</tr></table></div>",
              "A row for each true class, and a column for what the model said." +
                  (shown.size() < labels.size()
                       ? fmt::format(" These are the {} of {} classes with the most mistakes.", shown.size(),
                                     labels.size())
                       : ""),
              true);
}

/// A list item: the "jpeg" and the "file" of `picture`, with its label and a `remark` in HTML.
std::string thumbnail_item(const Json& picture, const std::string& label, const std::string& remark) {
  return fmt::format(
      R"(<li><img alt="{0}" src="data:image/jpeg,{1}"><b><bdi>{2}</bdi></b>, {3}<small><bdi>{0}</bdi></small></li>)",
      escaped(picture.at("file")), escaped(picture.at("jpeg")), escaped(label), remark);
}

std::string thumbnails_card(const Json& mistakes, const std::vector<std::string>& labels) {
  std::string items;
  for (const Json& mistake : mistakes) {
    items += thumbnail_item(
        mistake, labels.at(mistake.at("label")),
        fmt::format("taken for <bdi>{}</bdi> ({:.0f}%)", escaped(labels.at(mistake.at("said"))),
                    100 * number_at(mistake, "probability")));
  }
  return items.empty()
             ? ""
             : card("The worst mistakes", "<ul>" + items + "</ul>",
                    "Those that the model was surest of, as it saw them. Wrong labels often turn up here.",
                    true);
}

}  // namespace

std::string label_cards(const RunFiles& run) {
  std::string items;
  for (const Json& picture : run.details.value("mislabelled", Json::array()))
    items += thumbnail_item(picture, picture.at("label"),
                            "but like <bdi>" + escaped(picture.at("likely")) + "</bdi>");
  return items.empty() ? ""
                       : card("Perhaps mislabelled", "<ul>" + items + "</ul>",
                              "Classifiers fitted to the other training examples put these firmly in another "
                              "class. Some are only unusual.",
                              true);
}

std::string mistake_cards(const RunFiles& run) {
  if (!run.details.contains("confusion")) return "";
  const std::vector<std::string> labels = run.details.at("labels");
  return confusion_card(run.details["confusion"], labels) +
         thumbnails_card(run.details.at("mistakes"), labels);
}

}  // namespace snug
