#include <algorithm>

#include <snug/nas/profile.hpp>
#include <snug/nn/graph/files.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-profile";
constexpr int version = 3;

Tiling tiling_from_json(const Json& json) {
  const auto in_range = [](const Json& value) {
    const int number = whole_number(value);
    if (number < 1 || number > 64) fail<InputError>("the tiling's sizes must be 1 to 64, got ", number);
    return number;
  };
  const Json& pixels = json.at("pixels");
  if (pixels.empty() || pixels.size() > 4) fail<InputError>("the tiling needs 1 to 4 tile heights");
  Tiling tiling{in_range(json.at("lanes"))};
  for (const Json& height : pixels) tiling.pixels[tiling.vectors++] = in_range(height);
  return tiling;
}

/// The keys "tiling" and "latency_model" of `json`.
KernelProfile kernels_from_json(const Json& json, int file_version) {
  const Json& model = json.at("latency_model");
  KernelProfile kernels{
      tiling_from_json(json.at("tiling")), {}, whole_number(model.at("shapes")), model.at("median_error")};
  for (const auto& [name, none] : count_work({}, {})) {
    // Version 1 had one set of terms for all weights. Before version 3, a Winograd transform counts as so
    // many depthwise products.
    const bool streamed = file_version == 1 && name.starts_with("streamed"),
               winograd = file_version < 3 && name.starts_with("winograd");
    const double stored = model.at("nanoseconds")
                              .at(streamed   ? "weights" + name.substr(8)
                                  : winograd ? "depthwise_products"
                                             : name);
    const double nanoseconds = kernels.nanoseconds[name] = stored * (winograd ? 300 : 1);
    if (nanoseconds < 0) fail<InputError>("the latency term '", name, "' is negative");
  }
  return kernels;
}

Json kernels_to_json(const KernelProfile& kernels) {
  const Tiling& tiling = kernels.tiling;
  return {{"tiling",
           {{"lanes", tiling.lanes},
            {"pixels", std::vector<int>(tiling.pixels, tiling.pixels + tiling.vectors)}}},
          {"latency_model",
           {{"shapes", kernels.shapes},
            {"median_error", kernels.median_error},
            {"nanoseconds", kernels.nanoseconds}}}};
}

}  // namespace

Profile profile_from_json(const Json& json) {
  require_format(json, format, version);
  Profile profile{{json.at("processor"), json.at("architecture"), whole_number(json.at("cores")),
                   json.at("memory_bytes"), json.at("cache_bytes")},
                  json.at("isa")};
  const Json& sensors = json.at("sensors");
  profile.sensors.throttled = sensors.at("throttled");
  if (sensors.contains("megahertz")) profile.sensors.megahertz = sensors["megahertz"].get<double>();
  if (sensors.contains("celsius")) profile.sensors.celsius = sensors["celsius"].get<double>();
  for (const auto& [name, time] : json.at("operations").items())
    profile.operations[name] = {time.at("mean_us"), time.at("deviation_us")};
  profile.float32 = kernels_from_json(json, json["version"]);
  if (json.contains("int8")) profile.int8 = kernels_from_json(json["int8"], json["version"]);
  profile.reference_ms = json.at("latency_model").at("reference_ms");
  return profile;
}

Json sensors_to_json(const Sensors& sensors) {
  Json json{{"throttled", sensors.throttled}};
  if (sensors.megahertz) json["megahertz"] = *sensors.megahertz;
  if (sensors.celsius) json["celsius"] = *sensors.celsius;
  return json;
}

Json profile_to_json(const Profile& profile) {
  Json operations = Json::object();
  for (const auto& [name, time] : profile.operations)
    operations[name] = {{"mean_us", time.mean_us}, {"deviation_us", time.deviation_us}};
  Json json{{"format", format},
            {"version", version},
            {"processor", profile.machine.processor},
            {"architecture", profile.machine.architecture},
            {"cores", profile.machine.cores},
            {"memory_bytes", profile.machine.memory_bytes},
            {"cache_bytes", profile.machine.cache_bytes},
            {"isa", profile.isa},
            {"threads", 1},
            {"sensors", sensors_to_json(profile.sensors)},
            {"operations", operations}};
  json.update(kernels_to_json(profile.float32));
  json["latency_model"]["reference_ms"] = profile.reference_ms;
  if (profile.int8) json["int8"] = kernels_to_json(*profile.int8);
  return json;
}

Profile load_profile(const std::filesystem::path& path) {
  return parse_file(path, [](const std::string& text) { return profile_from_json(parse_json(text)); });
}

}  // namespace snug
