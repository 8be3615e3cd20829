#include <algorithm>

#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/signal_options.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/data/io/folders.hpp>
#include <snug/nas/devices/registry.hpp>
#include <snug/nas/fit/budget.hpp>
#include <snug/nas/fit/network.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

void parse_resolution(const std::string& text, InputOptions& input) {
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  if (sides.size() > 2)
    fail<InputError>("expected a height such as 96, or a size such as 160x120, got '", text, "'");
  input.height = parse_whole(sides.back(), 4, 1024);
  input.width = sides.size() == 2 ? parse_whole(sides[0], 4, 4096) : 0;
}

/// WIDTHxHEIGHT:FORMAT
struct FrameDescription {
  FrameDescription(const std::string& text, int max_side, const char* example) {
    const std::vector<std::string> parts = split(lower_case(text), ':'), sides = split(parts.at(0), 'x');
    if (parts.size() != 2 || sides.size() != 2)
      fail<InputError>("expected a size and a format, such as ", example, ", got '", text, "'");
    width = parse_whole(sides[0], 1, max_side);
    height = parse_whole(sides[1], 1, max_side);
    format = parts[1] == "gray" ? "grey" : parts[1];
  }

  int width, height;
  std::string format;
};

RawFrames parse_raw(const std::string& text) {
  auto [width, height, name] = FrameDescription(text, 8192, "640x480:yuv420");
  if (name.ends_with("24")) name.resize(name.size() - 2);  // as ffmpeg spells them
  const int format = parse_choice({"yuv420", "yuv420p", "yuvj420p", "rgb", "bgr", "grey"}, name);
  return {width, height, static_cast<RawFormat>(format)};
}

Camera parse_camera(const std::string& text) {
  const auto [width, height, format] = FrameDescription(text, 4096, "160x120:rgb565");
  const std::string name = format == "rgb565le" ? "rgb565" : format;
  const Camera camera{
      width, height,
      static_cast<FrameFormat>(parse_choice({frame_format_names.begin(), frame_format_names.end()}, name))};
  require_valid(camera);
  return camera;
}

Option size_option(const char* name, std::optional<double>& bytes, bool& in_kib, const char* help) {
  return {name, "SIZE", help, [&](const std::string& text) {
            bytes = parse_bytes(text);
            in_kib = is_in_kib(text);
          }};
}

}  // namespace

Option json_option(bool& target) { return flag("--json", target, "Print the result as one JSON object"); }

Option threads_option() {
  return {"--threads", "N", "Threads to use (default: one per core)",
          [](const std::string& text) { set_threads(parse_whole(text, 1, 1024)); }};
}

std::vector<Option> data_options(DataSource& data, bool required) {
  std::vector<Option> all{
      text_option("--data", "PATH", data.path,
                  "Labelled photos, sounds or CSV readings, CIFAR or IDX files, or text"),
      text_option("--encoding", "NAME", data.text.encoding,
                  "Of the text or the table of labels, such as windows-1252 (default: UTF-8)")};
  all[0].required = required;
  return in_group(Group::data, join({all, signal_options(data.signal)}));
}

std::vector<Option> input_options(DataSource& data) {
  const auto rule = [](const std::string& name) {
    if (name != "prose" && name != "spaces") fail<InputError>("expected prose or spaces, got '", name, "'");
    return name == "prose" ? TokenRule::prose : TokenRule::spaces;
  };
  const auto frame = [](const std::string& name) {
    const auto* found = std::ranges::find(frame_names, name);
    if (found == frame_names.end()) fail<InputError>("expected crop, squash or pad, got '", name, "'");
    return static_cast<Frame>(found - frame_names.begin());
  };
  return in_group(Group::data,
                  {{"--resolution", "H|WxH",
                    "The height, or the size, to scale pictures to (default: searched, or about 32x32)",
                    [&data](const std::string& size) { parse_resolution(size, data.input); }},
                   option("--frame", "crop|squash|pad", data.input.frame, frame,
                          "For pictures of other proportions than the model's (default: squash)"),
                   flag("--grey", data.input.grey, "Make a model that takes grey pictures"),
                   option("--tokens", "prose|spaces", data.text.rule, rule,
                          "How to cut the text (default: guessed from it)"),
                   whole_option("--vocabulary", data.text.words, 10, max_words,
                                "The most words to keep (default: 10000 for prose)")});
}

std::vector<Option> size_options(NetworkSize& size) {
  return in_group(
      Group::network,
      {whole_option("--repeats", size.repeats, 1, 100,
                    "Normal cells in each of a cell network's three stacks"),
       whole_option("--filters", size.filters, 2, 4096, "Filters of a cell network's first stack"),
       whole_option("--hidden", size.hidden, 1, max_hidden, "Units of a recurrent network's state"),
       whole_option("--embedding", size.embedding.width, 1, max_hidden,
                    "Values in each word's vector (default: searched, or as --hidden)"),
       whole_option("--embedded-words", size.embedding.words, 2, max_words,
                    "The commonest words, which get a vector each (default: searched, or all)"),
       option("--width", "X", size.width, parse_positive, "Multiplies a MobileNet's channels")});
}

std::vector<Option> network_options(NetworkChoice& network, bool or_model) {
  const std::string help =
      (or_model ? "A model file, " : "") + named_model_list() +
      ", an architecture.json, a winner's one-line description or a DARTS genotype (FILE or FILE:NAME)";
  const auto activation = [](const std::string& text) {
    return parse_choice({"relu", "swish"}, text) == 0 ? Activation::relu : Activation::swish;
  };
  return in_group(Group::network,
                  join({{required_text("ARCH", "ARCH", network.name, help.c_str()),
                         option("--activation", "relu|swish", network.activation, activation,
                                "In place of a picture network's own"),
                         whole_option("--candidate", network.candidate, 1, 1000,
                                      "This number of a run's Pareto front, in place of its winner")},
                        size_options(network.size)}));
}

Option camera_option(std::optional<Camera>& camera) {
  return option("--camera", "WxH:FORMAT", camera, parse_camera,
                "The camera's frames, such as 160x120:rgb565; or rgb565be, yuyv, grey, rgb888");
}

Option raw_option(std::optional<RawFrames>& frames) {
  return option("--raw", "WxH:FORMAT", frames, parse_raw,
                "The stream has raw frames, such as 640x480:yuv420; or rgb, bgr, grey");
}

Option device_threads_option(std::optional<int>& count, const char* help) {
  return whole_option("--device-threads", count, 1, 1024, help);
}

std::vector<Option> board_options(Budget& budget) {
  const std::string devices =
      "What to cost for: " + named_device_list() + " or a profile file (default: by the limits)";
  return in_group(
      Group::budget,
      {size_option("--ram", budget.ram, budget.ram_in_kib,
                   "Limit on peak RAM, such as 256KiB (default: a named board's)"),
       size_option("--flash", budget.flash, budget.flash_in_kib,
                   "Limit on the stored model, such as 1MB (default: a named board's)"),
       text_option("--device", "D", budget.device, devices.c_str()),
       option("--clock", "F", budget.clock, parse_megahertz, "Of a microcontroller, such as 480MHz"),
       camera_option(budget.camera)});
}

std::vector<Option> budget_options(Budget& budget) {
  return in_group(
      Group::budget,
      join({{option("--latency", "T", budget.latency, parse_milliseconds,
                    "Limit on the time for one input, such as 20ms"),
             device_threads_option(budget.device_threads,
                                   "Cores of the device that share that input (default: 1)")},
            board_options(budget),
            {option("--params", "N", budget.parameters, parse_count,
                    "Limit on trainable parameters, such as 80k"),
             option("--macs", "N", budget.macs, parse_count, "Limit on multiply-accumulates, such as 12.5M"),
             enum_option<ExportRuntime>("--runtime", runtime_names, budget.runtime,
                                        "The export that --ram and --flash bind (default: by the device)"),
             flag("--int8", budget.int8, "Cost the network as it is once quantised"),
             option("--margin", "SHARE", budget.margin, parse_share,
                    "Of the latency limit to keep free (default: 10%)"),
             option("--memory-margin", "SHARE", budget.memory_margin, parse_share,
                    "Of the RAM and flash limits (default: 0)")}}));
}

}  // namespace snug
