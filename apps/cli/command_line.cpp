#include <algorithm>
#include <iostream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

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

void declare(CLI::App& app, const Option& option) {
  if (option.value_name.empty()) {
    app.add_flag(option.name, option.help);
    return;
  }
  CLI::Option* added =
      app.add_option(option.name)->description(option.help + (option.required ? " (required)" : ""));
  added->type_name(option.name.starts_with("--") ? option.value_name : "");
  if (option.repeats) added->expected(1, -1)->allow_extra_args();
}

/// The command line wins over the config file.
Given collect(const CLI::App& app, const std::vector<Option>& options) {
  Given given;
  if (const CLI::Option* config = app.get_option(config_option); config->count() > 0) {
    given = read_config(config->results().back(), options);
  }
  for (const Option& option : options) {
    const CLI::Option* parsed = app.get_option(option.name);
    if (parsed->count() > 0) given[option.name] = parsed->results();
    if (option.required && !given.contains(option.name)) {
      fail<InputError>(option.name, " is required; see 'snug ", app.get_name(), " --help'");
    }
  }
  return given;
}

void set_values(const Option& option, const std::vector<std::string>& values) {
  try {
    if (values.size() > 1 && !option.repeats) fail<InputError>("given more than once");
    std::ranges::for_each(values, option.set);
  } catch (const InputError& error) {
    fail<InputError>(option.name, ": ", error.what());
  }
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
    CLI::App& sub = *app.add_subcommand(name, summary)->footer("Example:\n  " + example);
    for (const Option& option : command->options()) declare(sub, option);
    declare(sub, {config_option, "FILE", "A TOML file of options, such as: seed = 1"});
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
    const Given given = collect(sub, options);
    for (const Option& option : options) {
      if (given.contains(option.name)) set_values(option, given.at(option.name));
    }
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

Option choice_option(const char* name, const std::vector<std::string>& choices, std::string& target,
                     const char* help) {
  const auto parse = [choices](const std::string& text) {
    if (std::ranges::find(choices, text) != choices.end()) return text;
    fail<InputError>("expected ", fmt::format("{}", fmt::join(choices, " or ")), ", got '", text, "'");
  };
  return option(name, fmt::format("{}", fmt::join(choices, "|")).c_str(), target, parse, help);
}

Option whole_option(const char* name, int& target, int least, int most, const char* help) {
  return option(
      name, "N", target, [=](const std::string& text) { return parse_whole(text, least, most); }, help);
}

Option flag(const char* name, bool& target, const char* help) {
  const auto parse = [](const std::string& text) {
    if (text.empty() || text == "true" || text == "1") return true;
    if (text == "false" || text == "0") return false;
    fail<InputError>("expected true or false, got '", text, "'");
  };
  return option(name, "", target, parse, help);
}

std::vector<Option> join(std::initializer_list<std::vector<Option>> lists) {
  std::vector<Option> all;
  for (const std::vector<Option>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace snug
