#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <snug/nas/devices/subprocess.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {
namespace {

constexpr off_t max_output = 16 << 20;

/// A file in memory. Unlike a pipe it never fills, so neither side can block the other.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {}) : descriptor_(memfd_create("snug", MFD_CLOEXEC)) {
    if (descriptor_ < 0 || pwrite(descriptor_, contents.data(), contents.size(), 0) != std::ssize(contents)) {
      fail<std::runtime_error>("could not be started: ", std::strerror(errno));
    }
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  off_t written() const { return lseek(descriptor_, 0, SEEK_CUR); }

  std::string contents() const {
    std::string text(written(), '\0');
    text.resize(std::max<ssize_t>(0, pread(descriptor_, text.data(), text.size(), 0)));
    return text;
  }

 private:
  int descriptor_;
};

/// The command stays in this process group, so that ssh can ask for a password and Ctrl-C reaches it. Its
/// children therefore have to be found one by one.
void kill_with_children(pid_t process) {
  kill(process, SIGSTOP);
  std::ifstream children("/proc/" + std::to_string(process) + "/task/" + std::to_string(process) +
                         "/children");
  for (pid_t child = 0; children >> child;) kill_with_children(child);
  kill(process, SIGKILL);
}

}  // namespace

std::string Finished::ending() const {
  if (WIFSIGNALED(status)) return std::string("died (") + strsignal(WTERMSIG(status)) + ")";
  return WEXITSTATUS(status) == 127 ? "was not found"
                                    : "ended with status " + std::to_string(WEXITSTATUS(status));
}

Finished run_shell(const std::string& command, std::string_view input, double timeout) {
  const MemoryFile in(input), out, errors;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int standard = 0; const MemoryFile* file : {&in, &out, &errors}) {
    posix_spawn_file_actions_adddup2(&actions, file->descriptor(), standard++);
  }
  std::string shell = "/bin/sh", option = "-c", text = command;
  char* const arguments[] = {shell.data(), option.data(), text.data(), nullptr};
  pid_t process = 0;
  const int error = posix_spawn(&process, arguments[0], &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail<std::runtime_error>("could not be started: ", std::strerror(error));

  Finished finished;
  for (const Stopwatch clock; waitpid(process, &finished.status, WNOHANG) == 0;) {
    const bool floods = out.written() + errors.written() > max_output;
    if (floods || clock.seconds() > timeout) {
      kill_with_children(process);
      waitpid(process, nullptr, 0);
      if (floods) fail<std::runtime_error>("printed without end");
      fail<std::runtime_error>("gave no answer within ", timeout, " s");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  finished.output = out.contents();
  finished.errors = errors.contents();
  return finished;
}

}  // namespace snug
