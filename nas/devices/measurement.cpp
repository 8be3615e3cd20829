#include <algorithm>

#include <snug/nas/devices/measurement.hpp>
#include <snug/nas/devices/subprocess.hpp>
#include <snug/nas/signal/answer_timing.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

// Both ends must be the same release: another's kernels would time something else.
constexpr std::string_view answer_start = R"({"format":"snug-measurement")";
constexpr const char* release = SNUG_VERSION;

/// The last line with anything on it.
std::string last_line(std::string text) {
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.substr(text.find_last_of('\n') + 1).substr(0, 200);
}

Measurement read_answer(const Finished& process) {
  // A login script may print things of its own first.
  const std::size_t start = process.output.rfind(answer_start);
  if (start == std::string::npos) {
    const std::string said = last_line(process.errors.empty() ? process.output : process.errors);
    fail<std::runtime_error>(process.status == 0 ? "gave no measurement" : process.ending(),
                             said.empty() ? "" : ": ", said);
  }
  const Json json = parse_json(process.output.substr(start, process.output.find('\n', start) - start));
  if (const std::string theirs = json.at("release"); theirs != release) {
    fail<std::runtime_error>("is snug version ", theirs, ", and this is ", release);
  }
  const Timing timing{json.at("latency_ms"),   json.at("p95_ms"), json.at("mean_ms"),
                      json.at("deviation_ms"), json.at("spread"), json.at("runs")};
  if (timing.median_ms <= 0 || timing.p95_ms < timing.median_ms)
    fail<std::runtime_error>("gave impossible times");
  return {timing,
          {.throttled = json.at("throttled")},
          json.at("processor"),
          json.at("isa"),
          json.at("arena_bytes"),
          json.at("peak_ram_bytes")};
}

}  // namespace

Measurement measure(const Graph& graph, const NamedTensors& weights, double seconds, int threads) {
  const AtLeastThreads enough(threads);
  Runtime runtime(graph, weights, threads);
  Measurement result{.processor = describe_machine().processor,
                     .isa = graph.is_quantised() ? integer_isa().name : isa().name};
  result.arena_bytes = std::int64_t{4} * runtime.plan().arena_words;
  result.peak_ram_bytes = runtime.plan().ram_bytes();
  ThrottleGuard guard(20);
  guard.run([&] {
    result.timing = graph[0].framing.front_end ? time_answers(graph, weights, seconds, 20, threads)
                                               : time_runs(runtime, seconds, 20);
  });
  guard.finish();
  result.sensors = guard.sensors();
  return result;
}

Json measurement_to_json(const Measurement& measurement) {
  const Timing& timing = measurement.timing;
  Json json{{"latency_ms", timing.median_ms},
            {"latency_source", "measured"},
            {"p95_ms", timing.p95_ms},
            {"mean_ms", timing.mean_ms},
            {"deviation_ms", timing.deviation_ms},
            {"spread", timing.spread},
            {"runs", timing.runs},
            {"arena_bytes", measurement.arena_bytes},
            {"peak_ram_bytes", measurement.peak_ram_bytes},
            {"processor", measurement.processor},
            {"isa", measurement.isa}};
  json.update(sensors_to_json(measurement.sensors));
  return json;
}

Measurement measure_through(const std::string& prefix, const Graph& graph, double seconds, double timeout,
                            int threads) {
  const Json request{
      {"release", release}, {"seconds", seconds}, {"threads", threads}, {"graph", graph_to_json(graph)}};
  try {
    return read_answer(run_shell(prefix + " measure --serve", to_text(request) + '\n', timeout));
  } catch (const std::exception& error) {
    fail<std::runtime_error>("the measuring command '", prefix, "' ", cause_of(error));
  }
}

std::string serve_measurement(const std::string& request) {
  Json answer{{"format", "snug-measurement"}, {"release", release}};
  try {
    if (const Json json = parse_json(request); json.at("release") == release) {
      const Graph graph = graph_from_json(json.at("graph"));
      answer.update(measurement_to_json(measure(graph, stand_in_weights(graph),
                                                std::clamp<double>(json.at("seconds"), 0, 60),
                                                std::clamp(json.value("threads", 1), 1, 1024))));
    }
  } catch (const Json::exception& error) {
    fail<InputError>("the request on standard input: ", cause_of(error));
  }
  return to_text(answer);
}

}  // namespace snug
