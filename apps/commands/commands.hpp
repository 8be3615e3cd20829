#pragma once

#include <snug/apps/cli/command_line.hpp>

namespace snug {

std::unique_ptr<Command> search_command();
std::unique_ptr<Command> train_command();
std::unique_ptr<Command> eval_command();
std::unique_ptr<Command> predict_command();
std::unique_ptr<Command> inspect_command();
std::unique_ptr<Command> measure_command();
std::unique_ptr<Command> profile_command();
std::unique_ptr<Command> quantize_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> import_command();
std::unique_ptr<Command> fit_command();
std::unique_ptr<Command> report_command();

}  // namespace snug
