#include <csignal>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/apps/cli/interrupt.hpp>
#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/nas/fit/settings.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

std::string explain(const NothingFits& error) {
  std::vector<std::string> figures;
  for (const auto& [limit, smallest] : error.limits) {
    const auto amount = [unit = limit.resource.unit](double value) {
      return unit == Unit::bytes ? format_amount(value, Unit::count) + " bytes" : format_amount(value, unit);
    };
    figures.push_back(
        fmt::format("{} {} (allowed: {})", limit.resource.name, amount(smallest), amount(limit.allowed())));
  }
  return fmt::format("{}; the smallest reachable, each on its own: {}", error.what(),
                     fmt::join(figures, ", "));
}

int run(int argc, const char* const* argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file past `ulimit -f` is then an error like a full disk
  try {
    std::vector<std::unique_ptr<Command>> commands;
    for (const auto make :
         {fit_command, search_command, train_command, eval_command, predict_command, inspect_command,
          measure_command, profile_command, quantize_command, export_command, import_command, report_command})
      commands.push_back(make());
    dispatch(commands, argc, argv);
    return leave_team(0);
  } catch (const Dismissed&) {
    return leave_team(0);
  } catch (const InputError& error) {
    return leave_team(2, error.what());
  } catch (const NothingFits& error) {
    return leave_team(3, explain(error));
  } catch (const Interrupted& error) {
    return leave_team(interrupted_status, error.what());
  } catch (const std::bad_alloc&) {
    return leave_team(1, "out of memory");
  } catch (const std::exception& error) {
    return leave_team(1, error.what());
  }
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) { return snug::run(argc, argv); }
