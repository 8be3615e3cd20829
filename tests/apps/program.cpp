#include <algorithm>
#include <cstdlib>

#include <sys/wait.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/nn/io/files.hpp>

#include "program.hpp"

namespace snug::test {

Json Outcome::json() const {
  REQUIRE_MESSAGE(status == 0, err);
  return Json::parse(out);
}

void Outcome::check_refused(const std::string& cause) const {
  CHECK_HAS(err, cause);
  CHECK_MESSAGE((status == 2 && out.empty() && std::ranges::count(err, '\n') == 1), "status ", status, ": ",
                err);
}

Workplace::Workplace() {
  write_idx(*this / "data", "train", patterns(150, 6, 1));
  write_idx(*this / "data", "t10k", patterns(30, 6, 2));
}

Outcome Workplace::run(const std::string& arguments, const std::string& runner) const {
  const std::string command = "cd " + shell_quoted(path()) +
                              " && XDG_CACHE_HOME=$PWD HF_HOME=$PWD HF_HUB_CACHE= HF_HUB_OFFLINE=1 " +
                              runner + " " SNUG_PROGRAM " " + arguments + " >.out 2>.err";
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string Workplace::read(const std::string& name) const { return read_file(*this / name); }
void Workplace::write(const std::string& name, const std::string& contents) const {
  write_file(*this / name, contents);
}

}  // namespace snug::test
