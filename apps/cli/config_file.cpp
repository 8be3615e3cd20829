#include <algorithm>

#include <fmt/format.h>
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <snug/apps/cli/config_file.hpp>
#include <snug/nn/io/files.hpp>

namespace snug {
namespace {

/// The value as it would be typed after the option.
std::string as_text(std::string_view key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
  fail<InputError>("line ", node.source().begin.line, ": '", key,
                   "' must be a string, a number, true or false");
}

}  // namespace

Given read_config(const std::string& path, const std::vector<Option>& options) {
  return parse_file(path, [&](const std::string& text) {
    toml::table table;
    try {
      table = toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail<InputError>("line ", error.source().begin.line, ": ", error.description());
    }
    Given given;
    for (const auto& [key, node] : table) {
      std::string name = "--" + std::string(key.str());
      std::ranges::replace(name, '_', '-');
      if (std::ranges::none_of(options, [&](const Option& option) { return option.is_spelt(name); })) {
        fail<InputError>("line ", key.source().begin.line, ": this command has no option '", key.str(), "'");
      }
      given[name].push_back(as_text(key.str(), node));
    }
    return given;
  });
}

}  // namespace snug
