#include <iostream>
#include <thread>

#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/nn/ranks.hpp>

namespace snug {
namespace {

int own_rank = 0;

}  // namespace

void join_team() {
  join_ranks();
  own_rank = rank();

  if (!is_leader()) std::cerr.setstate(std::ios::failbit);
}

int leave_team(int status, const std::string& cause) {
  if (status != 0 && own_rank > 0) {
    // Most faults strike every rank, and then the leader's message ends the job first.
    std::this_thread::sleep_for(std::chrono::seconds(2));
    std::cerr.clear();
  }
  if (!cause.empty()) say("snug: " + (own_rank > 0 ? "rank " + std::to_string(own_rank) + ": " : "") + cause);
  leave_ranks(status);
  return status;
}

}  // namespace snug
