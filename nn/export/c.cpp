// model.c is the kernels of the folder c/, as they stand, around the model's constants and its table of
// steps.
#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <snug/embedded/c.hpp>
#include <snug/nn/export/c_plan.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/novelty.hpp>
#include <snug/nn/runtime/word_predictor.hpp>

namespace snug {
namespace {

/// The C function that runs a step, without its "_step".
const char* step_function(StepKind kind) {
  switch (kind) {
    case StepKind::pointwise: return "pointwise";
    case StepKind::dense: return "dense";
    case StepKind::depthwise: return "depthwise";
    case StepKind::separable: return "separable";
    case StepKind::max_pool: return "max_pool";
    case StepKind::average_pool: return "average_pool";
    case StepKind::copy: return "copy";
    case StepKind::global_average: return "global_average";
    case StepKind::multiply: return "multiply";
    case StepKind::lookup: return "lookup";
  }
  return nullptr;
}

/// How to bring a picture to the input's size, in the order of Frame.
constexpr std::array frame_instructions{
    "Cut the largest centred part of these proportions",
    "Scale the whole picture to this height and to this width, each on its own",
    "Scale the whole picture until it just fits, keeping its proportions, centre it on black (0)"};

/// All but plain letters in octal, so that no quote, backslash, trigraph or encoding can change it.
std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' &&
                       std::string_view("\"\\?*").find(static_cast<char>(c)) == std::string_view::npos;
    literal += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

std::string literal(float x) { return fmt::format("{:.8e}f", std::fpclassify(x) == FP_SUBNORMAL ? 0 : x); }
std::string literal(int x) { return std::to_string(x); }
std::string literal(const std::string& text) { return string_literal(text); }
std::string literal(Multiplier m) { return fmt::format("{{{}, {}}}", m.value, m.shift); }
std::string literal(const IntegerChannel& c) {
  return fmt::format("{{{}, {}}}", c.bias, literal(c.multiplier));
}
std::string literal(const kernels::Axis& a) {
  return fmt::format("{{{}, {}, {}, {}, {}, {}}}", a.in, a.out, a.size, a.stride, a.dilation, a.pad);
}

template <class Values>
std::string definition(const std::string& declaration, const Values& values) {
  std::string text = declaration + " = {";
  for (std::size_t line = 0; const auto& value : values) {
    if (line == 0 || text.size() - line > 96) line = (text += "\n ").size();
    text += " " + literal(value) + ",";
  }
  return text + "\n};\n";
}

/// entry.h's sequence.
std::uint32_t next_number(std::uint32_t& state) { return (state = state * 1664525U + 1013904223U) >> 8; }

class Writer {
 public:
  explicit Writer(const Model& model)
      : model_(model),
        network_(simplify(model.graph, model.weights)),
        plan_(make_c_plan(model.graph)),
        task_(model.graph.task()) {}

  std::string header() const {
    std::string text =
        "/* A model from snug. It is not reentrant: all calls share one static arena. */\n"
        "#ifndef MODEL_H\n#define MODEL_H\n\n#include <stdint.h>\n\n";
    const auto define = [&](const char* name, const auto& value) {
      text += fmt::format("#define MODEL_{} {}\n", name, value);
    };
    define("TEXT", int{task_.text});
    define("INT8", int{plan_.int8});
    define("NOVELTY_TEST", int{model_.novelty_test.has_value()});
    define("LABELS", task_.classes);
    define("ARENA_BYTES", 4 * plan_.arena_words);
    if (!model_.credit.empty()) define("CREDIT", string_literal(model_.credit));
    if (task_.text) {
      define("UNKNOWN_WORD", std::ranges::find(model_.labels, unknown_token) - model_.labels.begin());
      define("END_OF_LINE", std::ranges::find(model_.labels, end_token) - model_.labels.begin());
      define("TOKENS", string_literal(token_rule_names[static_cast<int>(model_.tokens)]));
    } else {
      define("HEIGHT", task_.input.height);
      define("WIDTH", task_.input.width);
      define("CHANNELS", task_.input.channels);
      define("PIXEL_BYTES", task_.input.count());
      const Framing& framing = task_.input.framing;
      text += fmt::format("/* {},\n * and give each pixel the mean of the area it covers. {} */\n",
                          frame_instructions[static_cast<int>(framing.frame)],
                          task_.input.channels == 1 ? "Grey is 0.299 R + 0.587 G + 0.114 B."
                                                    : "Colours are in the order R, G, B.");
      define("RESIZE", string_literal(framing.resize_rule()));
      if (framing.range != ValueRange{}) {
        text +=
            "/* First bring each 16-bit value v to a byte: 255 (v - LOW) / (HIGH - LOW), clipped to 0 to "
            "255. */\n";
        define("RANGE_LOW", framing.range.low);
        define("RANGE_HIGH", framing.range.high);
      }
    }
    return text + "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n" + embedded::interface_h +
           "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  }

  std::string source() {
    text_ = fmt::format("/* A model from snug. */\n#include \"model.h\"\n\n{}\n{}\n{}\n", embedded::step_h,
                        plan_.int8 ? embedded::int8_h : embedded::float32_h, embedded::steps_h);
    text_ += fmt::format(
        "static union {{\n  {} words[{}];\n  value values[MODEL_ARENA_BYTES / sizeof(value)];\n}} arena;\n\n",
        plan_.int8 ? "pair" : "float", plan_.arena_words);
    text_ += definition("const char *const model_labels[MODEL_LABELS]", model_.labels);
    std::string table = "static const step steps[] = {\n";
    for (int index = 0; index < std::ssize(plan_.steps); ++index) table += step(index);
    text_ += table + "};\n\n";
    ends();
    self_test();
    if (model_.novelty_test) novelty_test(*model_.novelty_test);
    return text_ + '\n' + embedded::entry_h;
  }

 private:
  /// Returns its name.
  template <class Values>
  std::string constant(const char* type, const char* kind, int index, const Values& values) {
    std::string name = fmt::format("{}_{}", kind, index);
    text_ += definition(fmt::format("static const {} {}[]", type, name), values);
    return name;
  }

  std::string weights(const char* kind, int index, const std::vector<float>& values) {
    return plan_.int8
               ? constant("WORD_ALIGNED value", kind, index, std::vector<int>(values.begin(), values.end()))
               : constant("value", kind, index, values);
  }

  std::string channels(const char* kind, int index, int layer, int count) {
    const auto filled = [&](auto values) {
      values.resize(count);
      return constant("channel", kind, index, values);
    };
    const std::span<float> bias = network_.weights.at(network_.graph[layer].name + ".bias").values();
    return plan_.int8 ? filled(integer_channels(network_, layer))
                      : filled(std::vector(bias.begin(), bias.end()));
  }

  const float* stored(int layer) const {
    return network_.weights.at(network_.graph[layer].name + ".weight").data();
  }

  std::vector<float> depthwise_weights(const PlannedStep& step, const CLayout& layout) const {
    std::vector<float> values(Index{layout.depthwise_channels} * step.taps());
    const float* from = stored(step.layers.depthwise);
    for (Index c = 0; c < step.inputs; ++c) {
      for (int tap = 0; tap < step.taps(); ++tap) values[(c / 4 * step.taps() + tap) * 4 + c % 4] = *from++;
    }
    return values;
  }

  std::vector<float> matrix_weights(const PlannedStep& step, const CLayout& layout) const {
    std::vector<float> values(Index{layout.outputs} * layout.depth);
    const int together = plan_.int8 ? 4 : 1, taps = step.depth() / step.inputs;
    const float* from = stored(step.layers.result);
    for (Index output = 0; output < step.outputs; ++output) {
      float* group =
          &values[(output - output % layout.group) * layout.depth + output % layout.group * together];
      for (int input = 0; input < step.inputs; ++input) {
        for (int tap = 0; tap < taps; ++tap) {
          const int place = tap * step.inputs + input,
                    k = place / layout.run * layout.padded_run + place % layout.run;
          group[(k - k % together) * layout.group + k % together] = *from++;
        }
      }
    }
    return values;
  }

  /// The name of an activation's float32 function, which is defined at its first use; or a null pointer.
  std::string activation_function(Activation kind) {
    if (kind == Activation::none) return "0";
    std::string name = fmt::format("{}_of", name_of(kind));
    if (defined_activations_.insert(kind).second)
      text_ += fmt::format("APART float {}(float x) {{ return {}; }}\n", name, traits_of(kind).formula);
    return name;
  }

  std::string step(int index) {
    const PlannedStep& step = plan_.steps[index];
    const CLayout layout(step, plan_.int8);
    const std::optional<StepConstants> integers =
        plan_.int8 ? std::optional(StepConstants(network_, step)) : std::nullopt;
    std::string entry = fmt::format("  {{.run = {}_step,", step_function(step.kind));
    const auto field = [&](const char* name, const auto& value) {
      entry += fmt::format("\n   .{} = {},", name, value);
    };
    const auto view = [&](const char* name, const View& at, int StepConstants::*zero) {
      field(name, fmt::format("{{arena.values + {}, {}, {}, {:d}}}", plan_.offset(at), at.pitch,
                              integers ? *integers.*zero : 0, at.rectified));
    };
    field("rows", literal(step.geometry.rows));
    field("columns", literal(step.geometry.columns));
    field("inputs", step.inputs);
    field("outputs", step.outputs);
    view("input", step.input, &StepConstants::input);
    if (step.residual) view("residual", *step.residual, &StepConstants::residual);
    view("output", step.output, &StepConstants::sum);
    if (step.has_depthwise()) {
      field("depthwise", weights("depthwise", index, depthwise_weights(step, layout)));
      field("depthwise_channels",
            channels("depthwise_channels", index, step.layers.depthwise, layout.depthwise_channels));
    }
    if (step.has_weights()) {
      field("scratch", fmt::format("arena.words + {}", plan_.blocks[step.scratch].offset));
      field("weights", weights("weights", index, matrix_weights(step, layout)));
      field("channels", channels("channels", index, step.layers.result, layout.outputs));
    }
    if (step.table >= 0) field("weights", fmt::format("weights_{}", step.table));
    if (integers) {
      if (integers->table) field("activate", constant("int8_t", "table", index, *integers->table));
      field("middle_zero", integers->middle);
      field("result_zero", integers->result);

      if (step.layers.sum >= 0)
        field("own", fmt::format("{}, .other = {}, .total = {}", literal(integers->addition.own),
                                 literal(integers->addition.other), literal(integers->addition.total)));
      if (step.kind == StepKind::global_average || step.kind == StepKind::multiply)
        field("scale", literal(integers->scale));
    } else {
      field("activate", activation_function(step.activation));
      field("factor", literal(step.factor));
    }
    entry.back() = '}';
    return entry + ",\n";
  }

  void ends() {
    text_ += fmt::format("#define INPUT (arena.values + {})\n#define OUTPUT (arena.values + {})\n",
                         plan_.offset(plan_.input), plan_.offset(plan_.output));
    if (plan_.int8) {
      const auto [scale, zero] = model_.graph[model_.graph.outputs()[0]].quantisation;
      text_ += fmt::format("#define OUTPUT_SCALE {}\n#define OUTPUT_ZERO ({})\n", literal(scale), zero);
      std::vector<int> tables;
      for (const ByteTable& table : input_tables(model_))
        tables.insert(tables.end(), table.begin(), table.end());
      text_ += definition("static const int8_t normalised[]", tables);
    } else if (!task_.text) {
      const auto& [mean, deviation] = model_.normalisation;
      std::vector<float> lines;
      for (std::size_t c = 0; c < mean.size(); ++c)
        lines.insert(lines.end(), {1 / deviation[c], -mean[c] / deviation[c]});
      text_ += definition("static const float normalised[]", lines);
    }
  }

  void novelty_test(const NoveltyTest& test) {
    const auto define = [&](const char* name, const auto& value) {
      text_ += fmt::format("#define {} ({})\n", name, value);
    };
    const View view = feature_view(plan_, network_.graph);
    const auto [scale, zero] =
        plan_.int8 ? network_.graph[feature_layer(network_.graph)].quantisation : Quantisation{1, 0};
    define("FEATURES", fmt::format("arena.values + {}", plan_.offset(view)));
    define("FEATURE_COUNT", test.features());
    define("FEATURE_SCALE", literal(scale));
    define("FEATURE_ZERO", zero);
    define("FEATURES_RECTIFIED", int{view.rectified});
    define("NOVELTY_ROWS", test.rows());
    define("MAX_NOVELTY", literal(test.max_novelty));
    define("MIN_CONTRAST", literal(test.min_contrast));
    text_ += definition("static const int8_t novelty_table[]",
                        std::vector<int>(test.table.begin(), test.table.end()));
    text_ += definition("static const float novelty_scales[]", test.scales);
    text_ += fmt::format("\n{}", embedded::novelty_h);
  }

  /// The runtime's first logits for entry.h's input. In int8 they must come out the same to the bit.
  void self_test() {
    std::uint32_t state = 1;
    std::vector<float> logits;
    if (task_.text) {
      WordPredictor predictor(model_);
      for (int i = 0; i < 3; ++i) predictor.read(static_cast<int>(next_number(state) % task_.classes));
      logits.assign(predictor.logits().begin(), predictor.logits().end());
    } else {
      std::vector<std::uint8_t> pixels(task_.input.count());
      for (std::uint8_t& pixel : pixels) pixel = static_cast<std::uint8_t>(next_number(state) >> 16);
      Classifier classify(model_);
      classify(pixels);
      logits.assign(classify.logits().begin(), classify.logits().end());
    }
    float largest = 1;
    for (const float logit : logits) largest = std::max(largest, std::abs(logit));
    const float step = model_.graph[model_.graph.outputs()[0]].quantisation.scale;
    logits.resize(std::min<std::size_t>(logits.size(), 16));
    text_ += fmt::format("#define TOLERANCE {}\n", literal(plan_.int8 ? step / 4 : 1e-4F * largest));
    text_ += definition("static const float expected[]", logits);
  }

  const Model& model_;
  Network network_;
  Plan plan_;
  Task task_;
  std::string text_;
  std::set<Activation> defined_activations_;
};

}  // namespace

CSource to_c(const Model& model) {
  Writer writer(model);
  return {writer.header(), writer.source()};
}

}  // namespace snug
