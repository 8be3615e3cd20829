#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include <utf8proc.h>

#include <snug/data/photo_layout.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_classes = 20'000;

/// macOS writes an accent as a character of its own.
std::string class_name(const fs::path& folder) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> text(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(folder.filename().c_str())), std::free);
  if (!text) fail<InputError>(folder.string(), ": its name is not UTF-8, so it cannot be a label; rename it");
  return reinterpret_cast<const char*>(text.get());
}

std::vector<fs::path> visible_folders(const fs::path& folder) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.is_directory(error) && !is_hidden(entry.path())) folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace

bool is_picture_name(const fs::path& file) {
  static const std::set<std::string> extensions{".jpg", ".jpeg", ".jpe",  ".jfif", ".png",  ".bmp", ".pgm",
                                                ".ppm", ".heic", ".heif", ".webp", ".avif", ".jxl", ".gif",
                                                ".tif", ".tiff", ".dng",  ".cr2",  ".cr3",  ".nef", ".arw"};
  return extensions.contains(lower_case(file.extension()));
}

PhotoLayout find_photos(const fs::path& folder) {
  std::vector<fs::path> above = visible_folders(folder);
  // As unpacking an archive leaves it.
  if (above.size() == 1 && !part_named(above[0].filename()) && visible_folders(above[0]).size() > 1)
    return find_photos(above[0]);

  // A class may be called "train", but then it holds pictures and not folders.
  const auto is_split = [](const fs::path& path) {
    return part_named(path.filename()) && !visible_folders(path).empty();
  };
  const bool split = std::ranges::any_of(above, [&](const fs::path& path) {
    return is_split(path) && part_named(path.filename()) == train_part;
  });
  if (split) std::erase_if(above, [&](const fs::path& path) { return !is_split(path); });

  std::map<std::string, std::vector<PhotoFile>> by_class;
  for (const fs::path& parent : split ? above : std::vector{folder}) {
    const Part part = split ? part_named(parent.filename()).value_or(train_part) : train_part;
    for (const fs::path& own : visible_folders(parent)) {
      std::vector<PhotoFile>& files = by_class[class_name(own)];
      for (const fs::path& file : visible_files(own)) {
        if (is_picture_name(file)) files.push_back({file, 0, part});
      }
    }
  }
  if (by_class.empty()) fail<InputError>(folder.string(), ": holds loose pictures; ", photo_layout_advice);
  if (by_class.size() == 1)
    fail<InputError>(folder.string(), ": holds only the class '", by_class.begin()->first, "'; ",
                     photo_layout_advice);
  if (by_class.size() > most_classes)
    fail<InputError>(folder.string(), ": ", by_class.size(), " classes are over the limit of ", most_classes);

  PhotoLayout layout;
  for (auto& [name, files] : by_class) {
    if (std::ranges::count(files, train_part, &PhotoFile::part) == 0)
      fail<InputError>(folder.string(), ": the class '", name, "' has no pictures to train on; ",
                       photo_layout_advice);
    for (PhotoFile& file : files) {
      file.label = static_cast<int>(layout.classes.size());
      layout.files.push_back(std::move(file));
    }
    layout.classes.push_back(name);
  }
  return layout;
}

}  // namespace snug
