// A command on several ranks. They share the learning; the leader alone speaks, writes and finishes.
#pragma once

#include <string>

namespace snug {

/// Joins the ranks, and silences all but the leader.
void join_team();

/// Ends the job. `cause` is said unless it is empty.
int leave_team(int status, const std::string& cause = "");

}  // namespace snug
