// What the generated C takes on a Cortex-M7, built as scripts/firmware builds it. The counts follow the loops
// of nn/export/c/, and bench/cortex_m7.cpp fits and checks their weights under QEMU.
#pragma once

#include <snug/nas/devices/device.hpp>

namespace snug {

constexpr int usual_label_bytes = 15;  // assumed for each label while their text is unknown

/// How the two figures are obtained, for `Device`.
constexpr const char *firmware_flash_source = "at most: the firmware, with its code and labels",
                     *firmware_ram_source = "exact: the arena of the generated C, and its stack";

struct FirmwareCosts {
  std::int64_t flash_bytes = 0, ram_bytes = 0;  // upper bounds, with the example's start-up code and stack
  Terms work;
  double instructions = 0;
  double bytes_fetched =
      0;  // weights that come from flash in one run: again for each use, where the cache is too small
};

/// With the labels that `device` knows, and the novelty test if it counts one.
FirmwareCosts firmware_costs(const Graph& graph, const Device& device = {});

/// The defaults are an i.MX RT1060: 600 MHz at one instruction a cycle, and external flash at 50 MB/s.
struct Board {
  double instruction_ns = 1000.0 / 600, fetched_byte_ns = 20;
  int timings = 0;  // that it was calibrated with

  double milliseconds(const FirmwareCosts& costs) const;
};

/// From models and the milliseconds that the firmware printed for each on the board. A single one scales both
/// rates.
Board calibrate_board(const std::vector<std::pair<Graph, double>>& timings);

Json board_to_json(const Board& board);
bool is_board(const Json& file);
Board board_from_json(const Json& file);

Device board_device(const std::string& name, const Board& board);

}  // namespace snug
