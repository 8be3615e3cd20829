#include <algorithm>

#include <snug/data/io/folders.hpp>
#include <snug/data/layout/passed_over.hpp>

namespace snug {
namespace {

constexpr std::size_t max_examples = 5;

/// The first few of `names`, from as many different folders as can be.
std::string examples_of(const std::vector<std::string>& names) {
  std::map<std::string, int> taken_from;
  std::vector<std::pair<int, std::size_t>> order;  // the place within its folder, and in `names`
  for (std::size_t i = 0; i < names.size(); ++i)
    order.emplace_back(taken_from[names[i].substr(0, names[i].find_last_of('/') + 1)]++, i);
  std::ranges::sort(order);
  order.resize(std::min(order.size(), max_examples));
  std::string text;
  for (const auto& [place, i] : order) text += (text.empty() ? "" : ", ") + names[i];
  if (names.size() > order.size()) text += " and " + std::to_string(names.size() - order.size()) + " more";
  return text;
}

}  // namespace

void PassedOver::add_named(const std::string& noun, const std::string& reason, const std::string& name) {
  names_[{noun, reason}].push_back(name);
}

void PassedOver::add_other_file(const std::filesystem::path& file, const std::string& noun) {
  const std::string name = lower_case(file.filename());
  for (const char* start : {"license", "licence", "readme", "copying", "thumbs.db", "desktop.ini"}) {
    if (name.starts_with(start)) return;
  }
  add("file", "other than " + noun + "s", file);
}

std::vector<std::string> PassedOver::sentences() const {
  std::vector<std::string> all;
  for (const auto& [kind, names] : names_) {
    const auto& [noun, reason] = kind;
    std::string& sentence = all.emplace_back("Passed over " + std::to_string(names.size()) + " " + noun);
    sentence.append(names.size() == 1 ? " " : "s ").append(reason).append(": " + examples_of(names) + ".");
  }
  return all;
}

}  // namespace snug
