// A command on several ranks. They share the learning; the leader alone speaks, writes and finishes.
#pragma once

#include <string>

#include <snug/nn/io/json.hpp>
#include <snug/nn/ranks.hpp>

namespace snug {

/// Thrown on the other ranks when their part is done.
struct Dismissed {};

/// Joins the ranks, and silences all but the leader.
void join_team();
/// How many joined.
int team_size();
/// Returns only on the leader, which is alone from then on.
void dismiss_others();
/// Ends the job. `cause` is said unless it is empty.
int leave_team(int status, const std::string& cause = "");

Json json_from_leader(const std::function<Json()>& make);

}  // namespace snug
