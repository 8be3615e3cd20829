// From --device and --measure-with to latency models and real timings.
#pragma once

#include <snug/apps/cli/command_line.hpp>
#include <snug/nas/devices/measurement.hpp>
#include <snug/nas/feasibility.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Profiles this machine with a progress bar, and writes the result to `path`.
Profile profile_to(const std::filesystem::path& path, double seconds);

/// "host", which is profiled on first use, "pi3b-paper", "rt1060", or a file from `snug profile`.
Device device_named(const std::string& name);

struct Measuring {
  std::string prefix;
  double timeout = 120;

  std::vector<Option> options();
  /// Tries the command on a tiny network, so that a fault shows before the search and not after it.
  void check() const;

  /// Where the device can be timed and it matters. A miss is tried twice more, since a busy machine is no
  /// fault of the model.
  std::optional<Measurement> time_model(const Model& model, const Objective& objective) const;

  struct Choice {
    std::size_t rank = 0;
    std::optional<Measurement> measurement;
  };
  /// The first of `ranked` whose measured p95 is within the latency limit; without a way to time the device,
  /// just the first. Throws NothingFits if none is.
  Choice first_in_time(const Problem& problem, const std::vector<Architecture>& ranked) const;

 private:
  bool is_wanted(const Objective& objective) const;
  Measurement time(const Graph& graph, const NamedTensors& weights) const;
};

}  // namespace snug
