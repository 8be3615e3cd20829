#include <snug/apps/cli/signal_options.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/data/io/folders.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

void parse_window(const std::string& text, SignalOptions& options) try {
  if (lower_case(text).ends_with('s')) {
    options.window_seconds = parse_milliseconds(text) / 1000;
  } else {
    options.window_samples = parse_whole(text, 4, 1'000'000);
  }
} catch (const InputError&) {
  fail<InputError>("expected a time such as 2s or 500ms, or 4 to a million samples, got '", text, "'");
}

double parse_hertz(const std::string& text) try {
  std::string number = lower_case(text);
  if (number.ends_with("hz")) number.resize(number.size() - 2);
  const bool is_kilo = number.ends_with('k');
  number.erase(number.find_last_not_of(" k") + 1);
  const double rate = parse_positive(number) * (is_kilo ? 1000 : 1);
  if (rate < 1e-6 || rate > 1e6) throw InputError("");
  return rate;
} catch (const InputError&) {
  fail<InputError>("expected a rate of up to a megahertz, such as 50Hz or 16kHz, got '", text, "'");
}

}  // namespace

std::vector<Option> signal_options(SignalOptions& options) {
  return {{"--window", "T|N",
           "Of sound or readings for one answer, such as 2s or 128 samples (default: by the recordings)",
           [&options](const std::string& text) { parse_window(text, options); }},
          option("--sample-rate", "F", options.rate, parse_hertz,
                 "That readings were taken at, or that sound is brought to (default: found)"),
          text_option("--group", "WHO", options.group,
                      "Who was recorded: a column, a field's number in the names, folder, a regex or none"),
          text_option("--label", "COLUMN", options.label,
                      "Of a table of readings, by name or number (default: found)")};
}

}  // namespace snug
