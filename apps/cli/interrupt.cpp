#include <atomic>
#include <csignal>
#include <string_view>

#include <sys/time.h>
#include <unistd.h>

#include <snug/apps/cli/interrupt.hpp>

namespace snug {
namespace {

std::atomic<bool> signalled = false;

void set_deadline(timeval from_now) {
  const itimerval timer{{}, from_now};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void end_now(int /*signal*/) {
  constexpr std::string_view message = "\nsnug: stopped; the same command goes on from the last checkpoint\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(interrupted_status);
}

void end_soon(int signal) {
  if (signalled.exchange(true) && signal == SIGINT) end_now(signal);
  set_deadline({1, 500'000});
}

}  // namespace

void delay_interrupts() {
  std::signal(SIGALRM, end_now);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, end_soon) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
}

bool interrupted() { return signalled; }
void wait_for_saving() { set_deadline({}); }

}  // namespace snug
