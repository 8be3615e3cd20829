#include <algorithm>

#include <snug/embedded/c.hpp>
#include <snug/nn/export/generator/parts.hpp>
#include <snug/nn/export/generator/text.hpp>

namespace snug {
namespace {

using namespace c_text;

/// How to bring a picture to the input's size, in the order of Frame.
constexpr std::array frame_instructions{
    "Cut the largest centred part of these proportions",
    "Scale the whole picture to this height and to this width, each on its own",
    "Scale the whole picture until it just fits, keeping its proportions, centre it on black (0)"};

/// In the order of FrameFormat.
constexpr std::array frame_format_macros{"RGB565_LE", "RGB565_BE", "YUYV", "GREY", "RGB888"};

}  // namespace

std::string c_header(const Model& model, const CPlan& plan, const COptions& options) {
  const Task task = model.graph.task();
  std::string text;
  const auto code = [&](const std::string& piece) { text += renamed(piece, options.name); };
  const auto define = [&](const char* name, const auto& value) {
    code(fmt::format("#define MODEL_{} ", name));
    text += fmt::format("{}\n", value);
  };
  code(
      "/* A model from snug. It is not reentrant: all calls share one arena. */\n"
      "#ifndef MODEL_SNUG_H\n#define MODEL_SNUG_H\n\n#include <stddef.h>\n#include <stdint.h>\n\n");
  define("TEXT", int{task.text});
  const std::optional<FrontEnd>& front_end = task.input.framing.front_end;
  define("SIGNAL", int{front_end.has_value()});
  define("INT8", int{plan.int8});
  define("NOVELTY_TEST", int{model.novelty_test.has_value()});
  define("LABELS", task.classes);
  define("ARENA_BYTES", plan.arena_bytes);
  code("#ifndef MODEL_SHARED_ARENA\n");
  define("SHARED_ARENA", int{options.shared_arena});
  code("#endif\n");
  if (!model.credit.empty()) define("CREDIT", literal(model.credit));
  if (task.text) {
    define("UNKNOWN_WORD", std::ranges::find(model.labels, unknown_token) - model.labels.begin());
    define("END_OF_LINE", std::ranges::find(model.labels, end_token) - model.labels.begin());
    define("TOKENS", literal(token_rule_names[static_cast<int>(model.tokens)]));
  } else {
    define("HEIGHT", task.input.height);
    define("WIDTH", task.input.width);
    define("CHANNELS", task.input.channels);
  }
  if (front_end) {
    define("SOUND", int{front_end->is_sound()});
    text += "/* In samples a second, or 0 if the training data did not say. */\n";
    define("SAMPLE_RATE", front_end->rate);
    define("SAMPLE_CHANNELS", front_end->channels());
    std::string sensors;
    for (const Sensor& sensor : front_end->sensors)
      sensors += (sensors.empty() ? "" : ", ") + literal(sensor.name);
    if (!sensors.empty()) define("SENSORS", "{" + sensors + "}");
    text += "/* The samples of each channel in a window, and from one answer to the next. */\n";
    define("WINDOW_SAMPLES", front_end->samples_in(front_end->frames));
    define("STRIDE_SAMPLES", front_end->stride() * front_end->hop);
  } else if (!task.text) {
    define("PIXEL_BYTES", task.input.count());
    const Framing& framing = task.input.framing;
    text += fmt::format("/* {},\n * and give each pixel the mean of the area it covers. {} */\n",
                        frame_instructions[static_cast<int>(framing.frame)],
                        task.input.channels == 1 ? "Grey is 0.299 R + 0.587 G + 0.114 B."
                                                 : "Colours are in the order R, G, B.");
    define("RESIZE", literal(framing.resize_rule()));
    if (framing.range != ValueRange{}) {
      text +=
          "/* First bring each 16-bit value v to a byte: 255 (v - LOW) / (HIGH - LOW), clipped to 0 to "
          "255. */\n";
      define("RANGE_LOW", framing.range.low);
      define("RANGE_HIGH", framing.range.high);
    }
  }
  define("CAMERA", int{options.camera.has_value()});
  if (const std::optional<Camera>& camera = options.camera) {
    define("CAMERA_WIDTH", camera->width);
    define("CAMERA_HEIGHT", camera->height);
    code(fmt::format("#define MODEL_CAMERA_FORMAT MODEL_FRAME_{}\n",
                     frame_format_macros[static_cast<int>(camera->format)]));
    define("CAMERA_BYTES", camera->frame_bytes());
  }
  code(fmt::format(
      "\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
      embedded::interface_h));
  return text;
}

}  // namespace snug
