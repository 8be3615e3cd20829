// Commands and options as plain data. Only command_line.cpp sees the parsing libraries.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace snug {

/// The sections of a command's help, in their order there.
enum class Group { budget, data, network, run, general, training, timing, search, research };

struct Option {
  std::string name;        // "--batch", or "ARCH" for a positional argument
  std::string value_name;  // empty for a flag
  std::string help;
  std::function<void(const std::string&)> set;  // called once for each value
  bool required = false;
  bool repeats = false;
  Group group = Group::general;
  /// A second spelling, if it has one. `Given`, and so a run's record, always has this one.
  std::string short_name;

  bool is_spelt(const std::string& text) const { return text == name || text == short_name; }
};

/// The values that were given, on the command line or in a config file, by option name.
using Given = std::map<std::string, std::vector<std::string>>;

class Command {
 public:
  struct About {
    std::string name, summary, example;
  };

  virtual ~Command() = default;
  virtual About about() const = 0;
  /// Their setters fill in this command's members.
  virtual std::vector<Option> options() = 0;
  virtual void run(const Given& given) = 0;
};

/// Runs the command that the arguments name, or prints help. Wrong usage throws an InputError.
void dispatch(const std::vector<std::unique_ptr<Command>>& commands, int argc, const char* const* argv);

/// An option that stores `parse(text)` in `target`.
template <class Target, class Parse>
Option option(const char* name, const char* value_name, Target& target, const Parse& parse,
              const char* help) {
  return {name, value_name, help, [&target, parse](const std::string& text) { target = parse(text); }};
}

Option required_text(const char* name, const char* value_name, std::string& target, const char* help);
Option text_option(const char* name, const char* value_name, std::string& target, const char* help);
Option choice_option(const char* name, const std::vector<std::string>& choices, std::string& target,
                     const char* help);
/// The index of `text` among `choices`. Throws an InputError that lists them.
int parse_choice(const std::vector<std::string>& choices, const std::string& text);
std::string choice_list(const std::vector<std::string>& choices);

/// An option that stores the value of `Enum` whose number is the index of its text among `names`.
template <class Enum, class Target, class Names>
Option enum_option(const char* name, const Names& names, Target& target, const char* help) {
  const std::vector<std::string> choices(std::begin(names), std::end(names));
  const auto parse = [choices](const std::string& text) {
    return static_cast<Enum>(parse_choice(choices, text));
  };
  return option(name, choice_list(choices).c_str(), target, parse, help);
}

Option whole_option(const char* name, int& target, int min, int max, const char* help);
Option whole_option(const char* name, std::optional<int>& target, int min, int max, const char* help);
Option flag(const char* name, bool& target, const char* help);

std::vector<Option> in_group(Group group, std::vector<Option> options);
std::vector<Option> join(std::initializer_list<std::vector<Option>> lists);

}  // namespace snug
