#include <algorithm>
#include <iostream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/apps/cli/command_line.hpp>
#include <snug/apps/cli/config_file.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/nn/ranks.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr const char* config_option = "--config";

/// In the order of `Group`.
constexpr std::array group_titles{
    "Budget", "Data", "Network", "Run", "Options", "Training", "Timing on the device", "Search", "Research"};

const char* title(Group group) { return group_titles.at(static_cast<std::size_t>(group)); }

void declare(CLI::App& app, const Option& option) {
  if (option.value_name.empty()) {
    app.add_flag(option.name, option.help)->group(title(option.group));
    return;
  }
  const std::string help = option.help + (option.required ? " (required)" : "") +
                           (option.short_name.empty() ? "" : " (also " + option.short_name + ")");
  CLI::Option* added = app.add_option(option.name)->description(help)->group(title(option.group));
  added->type_name(option.name.starts_with("--") ? option.value_name : "");
  if (option.repeats) added->expected(1, -1)->allow_extra_args();
  if (!option.short_name.empty()) app.add_option(option.short_name)->group("");  // no group hides it
}

/// The help lists groups in the order in which their first options were declared.
void declare_all(CLI::App& app, std::vector<Option> options) {
  options.push_back({config_option, "FILE", "A TOML file of options, such as: seed = 1"});
  std::ranges::stable_sort(options, {}, &Option::group);
  app.set_help_flag();
  for (const Option& option : options) declare(app, option);
  app.set_help_flag("-h,--help", "Print this help message and exit")->group(title(Group::general));
}

/// By the spellings that were used. The command line wins over the config file.
Given collect(const CLI::App& app, const std::vector<Option>& options) {
  Given given;
  if (const CLI::Option* config = app.get_option(config_option); config->count() > 0) {
    given = read_config(config->results().back(), options);
  }
  for (const Option& option : options) {
    Given typed;
    for (const std::string& spelling : {option.name, option.short_name}) {
      if (!spelling.empty() && app.count(spelling) > 0) typed[spelling] = app.get_option(spelling)->results();
    }
    if (!typed.empty()) std::erase_if(given, [&](const auto& entry) { return option.is_spelt(entry.first); });
    given.merge(typed);
    if (option.required && !given.contains(option.name)) {
      fail<InputError>(option.name, " is required; see 'snug ", app.get_name(), " --help'");
    }
  }
  return given;
}

/// Calls the option's setter, and leaves its values in `given` under its short name, if it has one.
void set_values(const Option& option, Given& given) {
  const std::string& spelling = given.contains(option.name) ? option.name : option.short_name;
  if (!given.contains(spelling)) return;
  const std::vector<std::string> values = std::move(given.extract(spelling).mapped());
  try {
    if ((values.size() > 1 && !option.repeats) || given.contains(option.short_name))
      fail<InputError>("given more than once");
    std::ranges::for_each(values, option.set);
  } catch (const InputError& error) {
    fail<InputError>(spelling, ": ", error.what());
  }
  given[option.short_name.empty() ? option.name : option.short_name] = values;
}

auto whole_within(int min, int max) {
  return [=](const std::string& text) { return parse_whole(text, min, max); };
}

}  // namespace

void dispatch(const std::vector<std::unique_ptr<Command>>& commands, int argc, const char* const* argv) {
  CLI::App app("snug finds and trains the most accurate neural network that fits a small device.", "snug");
  app.require_subcommand(0, 1);
  app.set_version_flag(
      "--version",
      [] {
        return fmt::format("snug {} ({}, {} thread{}{})", SNUG_VERSION, isa().name, threads(),
                           threads() == 1 ? "" : "s", has_mpi() ? ", MPI" : "");
      },
      "Print the version, the instruction set and the threads");
  for (const auto& command : commands) {
    const auto [name, summary, example] = command->about();
    declare_all(*app.add_subcommand(name, summary)->footer("Example:\n  " + example), command->options());
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::Error& error) {
    fail<InputError>(error.what(), "; see 'snug --help'");
  }

  for (const auto& command : commands) {
    const CLI::App& sub = *app.get_subcommand(command->about().name);
    if (!sub.parsed()) continue;
    const std::vector<Option> options = command->options();
    Given given = collect(sub, options);
    for (const Option& option : options) set_values(option, given);
    return command->run(given);
  }
  std::cerr << app.help();
  fail<InputError>("name a command");
}

Option text_option(const char* name, const char* value_name, std::string& target, const char* help) {
  return option(name, value_name, target, std::identity(), help);
}

Option required_text(const char* name, const char* value_name, std::string& target, const char* help) {
  Option result = text_option(name, value_name, target, help);
  result.required = true;
  return result;
}

int parse_choice(const std::vector<std::string>& choices, const std::string& text) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end())
    fail<InputError>("expected ", fmt::format("{}", fmt::join(choices, " or ")), ", got '", text, "'");
  return static_cast<int>(found - choices.begin());
}

std::string choice_list(const std::vector<std::string>& choices) {
  return fmt::format("{}", fmt::join(choices, "|"));
}

Option choice_option(const char* name, const std::vector<std::string>& choices, std::string& target,
                     const char* help) {
  const auto parse = [choices](const std::string& text) { return choices[parse_choice(choices, text)]; };
  return option(name, choice_list(choices).c_str(), target, parse, help);
}

Option whole_option(const char* name, int& target, int min, int max, const char* help) {
  return option(name, "N", target, whole_within(min, max), help);
}

Option whole_option(const char* name, std::optional<int>& target, int min, int max, const char* help) {
  return option(name, "N", target, whole_within(min, max), help);
}

Option flag(const char* name, bool& target, const char* help) {
  const auto parse = [](const std::string& text) {
    if (text.empty() || text == "true" || text == "1") return true;
    if (text == "false" || text == "0") return false;
    fail<InputError>("expected true or false, got '", text, "'");
  };
  return option(name, "", target, parse, help);
}

std::vector<Option> in_group(Group group, std::vector<Option> options) {
  for (Option& option : options) option.group = group;
  return options;
}

std::vector<Option> join(std::initializer_list<std::vector<Option>> lists) {
  std::vector<Option> all;
  for (const std::vector<Option>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace snug
