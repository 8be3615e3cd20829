#include <algorithm>

#include <snug/apps/run_folder.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/nn/graph/files.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr const char* format = "snug-run";
constexpr int version = 1;
constexpr const char* record_file = "run.json";

fs::path new_folder(const std::string& command) {
  for (int number = 1;; ++number) {
    if (fs::path path = "runs/" + command + "-" + std::to_string(number); !exists(path)) return path;
  }
}

/// The options that shape the result. Files count by their contents, not by their paths.
Json deciding_options(Given given) {
  for (const char* name :
       {"--out", "--json", "--threads", "--data", "ARCH", "--measure-with", "--measure-timeout"})
    given.erase(name);
  Json options = Json::object();
  for (const auto& [name, values] : given) options[name] = values.back();
  return options;
}

}  // namespace

RunFolder::RunFolder(const std::string& path, const std::string& command, const Given& given,
                     const Json& inputs, const std::vector<std::string>& files)
    : path_(path.empty() ? new_folder(command) : fs::path(path)),
      record_{{"format", format},
              {"version", version},
              {"command", command},
              {"options", deciding_options(given)},
              {"inputs", inputs}} {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) fail<InputError>(path_.string(), ": cannot make the run folder: ", error.message());

  const auto same_command = [&](const std::string& text) {
    Json earlier = Json::parse(text);
    require_format(earlier, format, version);
    if (earlier.contains("result")) finished_ = {earlier["result"], earlier.at("summary")};
    earlier.erase("result");
    earlier.erase("summary");
    return to_text(earlier) == to_text(record_);
  };
  const bool same = exists(path_ / record_file) && parse_file(path_ / record_file, same_command);
  if (!same && (finished_ ||
                std::ranges::any_of(files, [&](const std::string& file) { return exists(path_ / file); }))) {
    fail<InputError>(path_.string(), ": holds the results of another command; choose another --out");
  }
  if (!exists(path_ / files.at(0))) finished_.reset();
  if (finished_) {
    say(path_.string() + " holds the finished results of this command.");
  } else {
    write_file(path_ / record_file, to_text(record_, 2) + '\n');
  }
}

void RunFolder::finish(const Summary& summary) {
  record_["result"] = summary.json;
  record_["summary"] = summary.lines;
  write_file(path_ / record_file, to_text(record_, 2) + '\n');
}

void write_new_files(const NewFiles& files, bool replace) {
  for (const auto& [path, contents] : files) {
    std::error_code error;
    if (!replace && exists(path, error) && read_file(path) != contents)
      fail<InputError>(path.string(), ": exists already; remove it or choose another --out");
  }
  for (const auto& [path, contents] : files) {
    std::error_code error;
    if (path.has_parent_path()) create_directories(path.parent_path(), error);
    if (error) fail<InputError>(path.parent_path().string(), ": cannot make the folder: ", error.message());
    write_file(path, contents);
  }
}

}  // namespace snug
