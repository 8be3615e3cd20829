// libFuzzer's entry into each parser that snug has written. SNUG_FUZZ names one. Refusing the input is fine;
// a crash, a hang, a leak, a sanitizer's finding or a vast allocation is not.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <snug/apps/cli/units.hpp>
#include <snug/data/image/formats.hpp>
#include <snug/data/image/jpeg_segments.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/data/sensors/sensor_recordings.hpp>
#include <snug/nas/devices/microcontroller.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/import/import.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/runtime/runtime.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

void write(const std::string& name, std::string_view bytes) {
  std::ofstream(name, std::ios::binary) << bytes;
}

void run_if_small(const Model& loaded) {
  if (cost(loaded.graph, host_device()).peak_ram_bytes < 1'000'000)
    Runtime(loaded.graph, loaded.weights).run();
}

void model(const std::string& bytes) { run_if_small(model_from_bytes(bytes)); }

void onnx(const std::string& bytes) { run_if_small(model_from_onnx(bytes)); }

void description(const std::string& text) {
  const std::string line = to_string(parse_compact_network(text));
  if (to_string(parse_compact_network(line)) != line) std::abort();
}

void architecture(const std::string& text) {
  const Json json = parse_json(text);
  const std::unique_ptr<SearchSpace> space = space_from_json(json);
  const Task task = json.at("space") == "recurrent" ? Task::words() : Task{};
  count(space->build(choices_from_json(*space, json.at("choices")), task, Purpose::inference));
}

void genotype(const std::string& text) {
  const auto parsed = parse_genotype(text);
  const auto* cell = std::get_if<HighwayCell>(&parsed);
  count(cell ? highway_model(*cell, 8, 100)
             : build_cell_network(std::get<Genotype>(parsed), {1, 4}, {}, Purpose::training));
  if (parse_genotype(std::visit([](const auto& own) { return to_string(own); }, parsed)) != parsed)
    std::abort();
}

void profile(const std::string& text) {
  const Json json = parse_json(text);
  cost(resnet_8({}), is_board(json) ? board_device("", board_from_json(json))
                                    : profiled_device("", profile_from_json(json)));
}

/// The first byte says how many of the rest are the file of labels.
void idx(const std::string& bytes) {
  const std::size_t labels = static_cast<unsigned char>(bytes.at(0));
  write("train-labels-idx1-ubyte", bytes.substr(1, labels));
  write("train-images-idx3-ubyte", bytes.substr(1 + labels));
  const ImageSet set = read_idx(".", Split::train);
  if (std::ssize(set.pixels) != set.size() * set.shape.count()) std::abort();
}

/// The same, for the file of names.
void cifar(const std::string& bytes) {
  const std::size_t names = static_cast<unsigned char>(bytes.at(0));
  write("batches.meta.txt", bytes.substr(1, names));
  write("test_batch.bin", bytes.substr(1 + names));
  for (const ImageSet set = read_cifar10(".", Split::test); const int label : set.labels) {
    if (label >= std::ssize(set.classes)) std::abort();
  }
}

void picture(const std::string& bytes) {
  for (const std::string_view frame : motion_jpeg_frames(bytes, bytes.size() % 2 == 0)) {
    const MapShape size = picture_size(frame);
    if (size.count() > 10'000'000) continue;  // plausible, but too slow to fuzz
    const ValueRange range = value_range(frame).value_or(ValueRange{});
    if (range.low >= range.high || decode_and_identify(frame, 0, range).picture.shape != size) std::abort();
  }
}

/// A table beside a few pictures, under the name of each kind.
void labels(const std::string& text) {
  const std::string table = text.starts_with('{') ? "photos/info.labels" : "photos/labels.csv";
  std::filesystem::remove_all("photos");
  std::filesystem::create_directories("photos/test");
  for (const char* file : {"photos/1.jpg", "photos/2.jpg", "photos/test/1.jpg"}) write(file, "");
  write(table, text);
  if (find_photos("photos").files.size() > 3) std::abort();
}

void readings(const std::string& text) {
  write("readings.csv", text);
  read_sensors("readings.csv", {}, "", {});
}

void sizes(const std::string& text) {
  for (const auto parse : {parse_number, parse_positive, parse_share, parse_count, parse_bytes,
                           parse_milliseconds, parse_seconds}) {
    try {
      if (!(std::abs(parse(text)) < 2e18)) std::abort();
    } catch (const InputError&) {
    }
  }
  parse_whole(text, 0, 1000);
}

}  // namespace
}  // namespace snug

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace snug;
  static const std::map<std::string, void (*)(const std::string&)> targets{
      {"model", model},       {"architecture", architecture},
      {"genotype", genotype}, {"profile", profile},
      {"idx", idx},           {"cifar", cifar},
      {"picture", picture},   {"labels", labels},
      {"readings", readings}, {"sizes", sizes},
      {"onnx", onnx},         {"description", description}};
  static const char* const name = std::getenv("SNUG_FUZZ");
  static const auto target = targets.at(name ? name : "");
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
  }
  return 0;
}
