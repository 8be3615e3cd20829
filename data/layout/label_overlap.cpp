#include <algorithm>

#include <snug/data/layout/label_overlap.hpp>
#include <snug/data/layout/split_folders.hpp>

namespace snug {
namespace {

bool has_one_each(const std::map<std::string, std::set<std::string>>& sets) {
  return std::ranges::all_of(sets, [](const auto& entry) { return entry.second.size() == 1; });
}

}  // namespace

std::string loose_spelling(const std::string& label) {
  const bool is_number = !label.empty() && label.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? label.substr(std::min(label.find_first_not_of('0'), label.size() - 1))
                   : lower_case(label);
}

bool LabelOverlap::is_one_to_one() const {
  return has_one_each(labels_by_folder) && has_one_each(folders_by_label) && !labels_by_folder.contains("");
}

bool LabelOverlap::folders_are_classes() const {
  std::set<std::string> spellings;
  for (const std::string& folder : folders) spellings.insert(loose_spelling(folder));
  const auto names_folder = [&](const auto& entry) {
    return spellings.contains(loose_spelling(entry.first));
  };
  if (labelled == 0 || std::ranges::any_of(folders_by_label, names_folder)) return true;

  const auto is_generic = [](const auto& entry) { return is_generic_name(entry.first); };
  if (folders.size() < 2 || std::ranges::all_of(labels_by_folder, is_generic)) return false;
  if (is_one_to_one()) return true;
  // Each class folder may have a table of its own, with a number for the class or with finer kinds of it.
  if (tables_lie_inside_folders && (has_one_each(labels_by_folder) || has_one_each(folders_by_label)))
    return true;
  return !tables_say_labels || 2 * labelled <= pictures;
}

}  // namespace snug
