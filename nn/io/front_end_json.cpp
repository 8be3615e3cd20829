#include <snug/nn/io/front_end_json.hpp>

namespace snug {

Json front_end_to_json(const FrontEnd& front_end) {
  Json json{{"rate", front_end.rate},
            {"frames", front_end.frames},
            {"hop", front_end.hop},
            {"frame_length", front_end.frame_length},
            {"bands", front_end.bands}};
  for (const auto& [name, centre, spread] : front_end.sensors)
    json["sensors"].push_back({{"name", name}, {"centre", centre}, {"spread", spread}});
  return json;
}

FrontEnd front_end_from_json(const JsonField& field) {
  FrontEnd front_end{field["rate"].number(), field["frames"].whole_number(), field["hop"].whole_number(),
                     field["frame_length"].whole_number(), field["bands"].whole_number()};
  for (const JsonField& entry : field.optional_items("sensors")) {
    const auto centre = static_cast<float>(entry["centre"].number()),
               spread = static_cast<float>(entry["spread"].number());
    front_end.sensors.push_back({entry["name"].text(), centre, spread});
  }
  front_end.validate();
  return front_end;
}

Json front_end_recipe(const FrontEnd& front_end) {
  Json json = front_end_to_json(front_end);
  if (front_end.bands == 0) {
    json["feature"] = "round(127.5 + 127.5 * x / (1 + abs(x))), x = (mean of a frame - centre) / spread";
    return json;
  }
  const std::vector<double> edges = front_end.band_edges();
  json.update({{"samples", front_end.is_sound() ? "mono, -1 to 1" : "(reading - centre) / spread / 32"},
               {"window", "periodic hann, divided by its sum; no padding"},
               {"mel", "htk, on the power; triangles of height 1"},
               {"fmin", edges.front()},
               {"fmax", edges.back()},
               {"feature", "clip(round(2.5 * (10 * log10(band) + 100)), 0, 255)"}});
  return json;
}

}  // namespace snug
