// Whether folders or tables give the classes, where a split has both.
#pragma once

#include <map>
#include <set>
#include <string>

namespace snug {

/// So that a table's "7" is the folder "00007", and its "Cat" the folder "cat".
std::string loose_spelling(const std::string& label);

/// How the folders of one split and the labels in tables go together.
struct LabelOverlap {
  std::set<std::string> folders;
  // Of the pictures that a table labels. Loose ones have the folder "".
  std::map<std::string, std::set<std::string>> labels_by_folder, folders_by_label;
  std::size_t pictures = 0, labelled = 0;
  bool tables_say_labels = false;  // as in LabelTable
  bool tables_lie_inside_folders = true;

  /// Whether each label is just another name for one folder, such as its number.
  bool is_one_to_one() const;
  /// Folders are classes, unless the tables cut across them, as with part_1/ and part_2/.
  bool folders_are_classes() const;
};

}  // namespace snug
