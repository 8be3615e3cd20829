// Networks for sound and sensors. Their input layer holds the front end, and takes its window of bytes in one
// of three shapes:
//
//   conv2d       frames x bands x channels, as a picture
//   conv1d       1 x frames x (bands channels): one long row, along which the kernels are quickest
//   recurrent    1 x 1 x (a few frames), so the graph is one step, and runs several times for a window
#pragma once

#include <snug/nn/graph/graph.hpp>

namespace snug {

enum class SignalFamily { conv1d, conv2d, lstm, highway };
inline constexpr std::array signal_family_names{"conv1d", "conv2d", "lstm", "highway"};

struct SignalNetwork {
  FrontEnd front_end;
  SignalFamily family = SignalFamily::conv1d;
  int width = 16;  // the channels that the stages along time begin with, or the units of a cell

  /// Each stage halves the frames and widens by a third. Its later blocks are residual.
  int stages = 3, depth = 1, kernel = 5;
  bool separable = true;

  /// conv2d first has 3x3 layers that halve the bands until few are left, the first of so many channels. With
  /// no bands it is conv1d.
  int map_width = 8;
  bool separable_maps = true;

  HighwayCell cell;

  bool is_recurrent() const { return family == SignalFamily::lstm || family == SignalFamily::highway; }
  bool has_maps() const { return family == SignalFamily::conv2d && front_end.bands > 0; }
};

Graph build_signal_network(const SignalNetwork& network, int classes);

/// Such as "48 frames of 32 bands at 8000 Hz, 3x3 of 16, 3 stages of 2 separable 5x1 from 32".
std::string to_string(const SignalNetwork& network);

/// The small keyword spotter of Zhang et al. (2017), which MLPerf Tiny uses.
Graph ds_cnn(const FrontEnd& front_end, int classes);

/// Throws an InputError unless the input of `graph` has one of the shapes above for its front end, and any
/// cell reads that input and leads straight to the classes.
void require_signal_network(const Graph& graph);

}  // namespace snug
