#include <iostream>
#include <thread>

#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>

namespace snug {
namespace {

int own_rank = 0, joined = 1;

}  // namespace

void join_team() {
  join_ranks();
  own_rank = rank();
  joined = ranks();
  if (!is_leader()) std::cerr.setstate(std::ios::failbit);
}

int team_size() { return joined; }

void dismiss_others() {
  if (!is_leader()) throw Dismissed();
  static const Alone from_now_on;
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

Json json_from_leader(const std::function<Json()>& make) {
  return Json::parse(from_leader([&] { return to_text(make()); }));
}

}  // namespace snug
