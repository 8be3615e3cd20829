#include <fmt/format.h>

#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/devices.hpp>
#include <snug/apps/new_files.hpp>
#include <snug/nas/devices/microcontroller.hpp>
#include <snug/nas/devices/profiler.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/io/files.hpp>

namespace snug {
namespace {

constexpr double seconds_per_finalist = 0.5;

/// The leader's, since all ranks must cost alike.
Profile host_profile() {
  return profile_from_json(json_from_leader([] {
    const std::filesystem::path path = cached_profile_path();
    if (exists(path)) return profile_to_json(load_profile(path));
    say("Profiling this machine for a minute. The result is kept in " + path.string());
    return profile_to_json(profile_to(path, default_profile_seconds));
  }));
}

}  // namespace

Profile profile_to(const std::filesystem::path& path, double seconds) {
  make_folder(path.parent_path());
  Progress progress("profiling", "shapes", seconds);
  Profile profile = make_profile(seconds, [&](int shapes) { progress.update(0, shapes); });
  write_file(path, to_text(profile_to_json(profile), 2) + '\n');
  return profile;
}

Device device_named(const std::string& name) {
  if (name == "pi3b-paper") return paper_pi3b();
  if (name == "rt1060") return board_device(name, {});
  std::error_code unreadable;
  if (name != "host" && !std::filesystem::exists(name, unreadable)) {
    fail<InputError>(name, ": no such profile file, nor a named device (host, pi3b-paper, rt1060)");
  }
  const auto as_board = [](const std::string& text) {
    const Json file = parse_json(text);
    return is_board(file) ? std::optional(board_from_json(file)) : std::nullopt;
  };
  if (const std::optional<Board> board = name == "host" ? std::nullopt : parse_file(name, as_board))
    return board_device(name, *board);
  const Profile profile = name == "host" ? host_profile() : load_profile(name);
  if (profile.sensors.throttled)
    say("The processor was throttled while its profile was made; 'snug profile' makes a new one.");
  return profiled_device(name, profile);
}

std::vector<Option> Measuring::options() {
  return {text_option("--measure-with", "COMMAND", prefix,
                      "Time the finalists through this, such as 'ssh pi ./snug'"),
          option("--measure-timeout", "T", timeout, parse_seconds,
                 "To wait for each of its answers (default: 2m)")};
}

void Measuring::check() const {
  GraphBuilder net;
  net.graph.add_output(net.relu(net.input({1, 1, 1})));
  const Measurement answer = measure_through(prefix, net.graph, 0, timeout);
  say(fmt::format("Finalists will be timed on {} ({}).", answer.processor, answer.isa));
}

bool Measuring::is_wanted(const Objective& objective) const {
  return !prefix.empty() || (objective.latency_limit() && objective.device.name == "host");
}

Measurement Measuring::time(const Graph& graph, const NamedTensors& weights) const {
  return prefix.empty() ? measure(graph, weights, seconds_per_finalist)
                        : measure_through(prefix, graph, seconds_per_finalist, timeout);
}

std::optional<Measurement> Measuring::time_model(const Model& model, const Objective& objective) const {
  const Limit* limit = objective.latency_limit();
  if (!is_wanted(objective)) return std::nullopt;
  for (int attempt = 1;; ++attempt) {
    const Measurement measurement = time(model.graph, model.weights);
    if (!limit || attempt == 3 || measurement.timing.p95_ms <= limit->limit) return measurement;
  }
}

Measuring::Choice Measuring::first_in_time(const Problem& problem,
                                           const std::vector<Architecture>& ranked) const {
  const Limit* limit = problem.objective.latency_limit();
  if (!is_wanted(problem.objective)) return {};

  double quickest = std::numeric_limits<double>::infinity();
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const Graph graph = problem.objective.device.delivered(
        problem.space.build(ranked[rank], problem.task, Purpose::inference));
    Measurement measurement;
    try {
      measurement = time(graph, stand_in_weights(graph));
    } catch (const std::runtime_error& error) {
      fail<std::runtime_error>(error.what(),
                               ". The search is kept: the same command and --out go on from here");
    }
    const double p95 = measurement.timing.p95_ms;
    if (!limit || p95 <= limit->limit) return {rank, measurement};
    quickest = std::min(quickest, p95);
    say(fmt::format("Finalist {} misses the limit, with a measured p95 of {}.", rank + 1,
                    format_amount(p95, Unit::milliseconds)));
  }
  throw NothingFits({{{limit->resource, limit->limit}, quickest}},
                    "no finalist's measured p95 meets the limit");
}

}  // namespace snug
