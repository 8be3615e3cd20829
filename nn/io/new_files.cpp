#include <snug/nn/io/files.hpp>
#include <snug/nn/io/new_files.hpp>

namespace snug {

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  if (!path.empty()) create_directories(path, error);
  if (error) fail<InputError>(path.string(), ": cannot make the folder: ", error.message());
}

void write_new_files(const NewFiles& files, bool replace) {
  for (const auto& [path, contents] : files) {
    std::error_code error;
    if (!replace && exists(path, error) && read_file(path) != contents)
      fail<InputError>(path.string(), ": exists already; remove it or choose another --out");
  }
  for (const auto& [path, contents] : files) {
    make_folder(path.parent_path());
    write_file(path, contents);
  }
}

}  // namespace snug
