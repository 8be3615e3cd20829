// NAME.c is the kernels of nn/export/c/ that the model needs, as they stand, around its constants.
#include <algorithm>

#include <snug/embedded/c.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/export/generator/parts.hpp>
#include <snug/nn/export/generator/signal_input.hpp>
#include <snug/nn/export/generator/text.hpp>
#include <snug/nn/export/generator/words.hpp>
#include <snug/nn/models/recurrent.hpp>

namespace snug {
namespace {

using namespace c_text;

/// For picture.h: a table for each channel in int8, and a scale and an offset in float32. The channels of a
/// front end are all alike, and share one.
std::string normalisation(const Model& model) {
  const auto& [mean, deviation] = model.normalisation;
  const auto is_uniform = [](const std::vector<float>& all) {
    return std::ranges::count(all, all[0]) == std::ssize(all);
  };
  const bool shares = model.graph[0].framing.front_end && is_uniform(mean) && is_uniform(deviation);
  const std::size_t channels = shares ? 1 : mean.size();
  const std::string text = macro("HAS_CHANNEL_TABLES", int{!shares});
  if (model.graph.is_int8()) {
    std::vector<int> tables;
    for (const ByteTable& table : input_tables(model))
      tables.insert(tables.end(), table.begin(), table.end());
    tables.resize(channels * ByteTable().size());
    return text + definition("static const int8_t normalisation[]", tables);
  }
  std::vector<float> lines;
  for (std::size_t c = 0; c < channels; ++c)
    lines.insert(lines.end(), {1 / deviation[c], -mean[c] / deviation[c]});
  return text + definition("static const float normalisation[]", lines);
}

std::string picture_reading(const Model& model, const CPlan& plan) {
  const InputShape input = model.graph.task().input;
  const Index scratch = plan.steps[0].scratch_at;
  std::string text = fmt::format("static const view input = {};\n", c_input_view(plan)) +
                     normalisation(model) + macro("INPUT_STATISTICS", scratch) +
                     macro("INPUT_SCRATCH", scratch + Index{c_statistics_bytes} * input.channels);
  if (model.novelty_test) text += macro("MIN_CONTRAST", literal(model.novelty_test->min_contrast));
  text += fmt::format("\n{}\n", embedded::picture_h);
  if (input.framing.front_end || (input.channels != 1 && input.channels != 3)) return text;
  return text + macro("CROPS", int{input.framing.frame == Frame::crop}) +
         macro("PADS", int{input.framing.frame == Frame::pad}) + c_test_frames(input) + '\n' +
         embedded::frame_h;
}

std::string results(const Model& model, const CPlan& plan) {
  std::string text = macro("INPUT_OFFSET", plan.input_offset) + macro("OUTPUT_OFFSET", plan.output_offset);
  if (model.graph.task().text) text += macro("EMBEDDED_WORDS", embedding_of(model.graph).entries);
  if (plan.int8) {
    const auto [scale, zero] = model.graph[model.graph.outputs()[0]].quantisation;
    text += macro("OUTPUT_SCALE", literal(scale)) + macro("OUTPUT_ZERO", zero);
  }
  return text + c_expected_logits(model) + '\n' + embedded::results_h;
}

std::string word_entry(const Model& model, const CPlan& plan) {
  using namespace embedded;
  return fmt::format("{}{}\n{}\n{}\n{}\n{}\n{}", macro("WORDS_OFFSET", plan.words_offset),
                     c_word_constants(model), next_word_h, characters_h, lexicon_h, tokens_h, word_entry_h);
}

std::string novelty_test(const NoveltyTest& test, const Graph& simplified, const CPlan& plan) {
  const auto [scale, zero] =
      plan.int8 ? simplified[feature_layer(simplified)].quantisation : Quantisation{1, 0};
  return macro("FEATURE_OFFSET", plan.feature_offset) + macro("FEATURE_COUNT", test.features()) +
         macro("FEATURE_SCALE", literal(scale)) + macro("FEATURE_ZERO", zero) +
         macro("FEATURES_RECTIFIED", int{plan.features_are_rectified}) + macro("NOVELTY_ROWS", test.rows()) +
         macro("MAX_NOVELTY", literal(test.max_novelty)) +
         definition("static const int8_t novelty_table[]",
                    std::vector<int>(test.table.begin(), test.table.end())) +
         definition("static const float novelty_scales[]", test.scales) + '\n' + embedded::novelty_h;
}

}  // namespace

std::vector<CKernelFile> c_kernel_files(const CPlan& plan) {
  const auto any = [&](auto needs) { return std::ranges::any_of(plan.steps, needs); };
  const auto has = [&](StepKind kind) {
    return any([&](const CStep& step) { return step.kind == kind && !step.winograd && !step.byte_weights; });
  };
  using enum StepKind;
  using namespace embedded;
  std::vector<CKernelFile> files{{"base", base_h}, {"quads", quads_h}};
  const auto add = [&](bool needed, CKernelFile file) {
    if (needed) files.push_back(file);
  };
  const bool int8 = plan.int8;
  add(true, int8 ? CKernelFile{"int8", int8_h} : CKernelFile{"float32", float32_h});
  add(has(pointwise) || has(dense),
      int8 ? CKernelFile{"int8_gemm", int8_gemm_h} : CKernelFile{"float32_gemm", float32_gemm_h});
  add(any([](const CStep& step) { return step.byte_weights; }), {"byte_matrix", byte_matrix_h});
  add(has(pointwise), {"pointwise", pointwise_h});
  add(has(dense), {"dense", dense_h});
  add(any([](const CStep& step) { return step.winograd; }), {"winograd", winograd_h});
  add(has(depthwise) || has(max_pool) || has(average_pool), {"windows", windows_h});
  add(has(depthwise), int8 ? CKernelFile{"int8_depthwise", int8_depthwise_h}
                           : CKernelFile{"float32_depthwise", float32_depthwise_h});
  add(has(max_pool), {"max_pool", max_pool_h});
  add(has(average_pool), {"average_pool", average_pool_h});
  add(has(global_average), {"global_average", global_average_h});
  add(any([&](const CStep& step) { return step.has_elementwise_pass(int8); }),
      {"elementwise", elementwise_h});
  return files;
}

CSource to_c(const Model& model, const COptions& options) {
  const Task task = model.graph.task();
  require_c_name(options.name);
  if (options.camera) require_readable(*options.camera, task);
  const Network network = simplify(model.graph, model.weights);
  const CPlan plan = make_c_plan(model.graph, options);

  const auto is_deep = [&](const CStep& step) { return step.is_deep(plan.int8); };
  std::string code = macro("HAS_DEEP_SUMS", int{std::ranges::any_of(plan.steps, is_deep)});
  for (const CKernelFile& file : c_kernel_files(plan)) code += fmt::format("\n{}", file.text);
  if (!task.text) code += '\n' + picture_reading(model, plan);
  code += c_steps(network, plan) + c_schedule(plan) + '\n' + results(model, plan);
  if (model.novelty_test) code += '\n' + novelty_test(*model.novelty_test, network.graph, plan);
  code += fmt::format("\n{}\n", task.text                      ? word_entry(model, plan)
                                : task.input.framing.front_end ? c_signal_entry(task.input, plan)
                                                               : embedded::picture_entry_h);
  // The labels are the user's text, and so are not renamed.
  return {c_header(model, plan, options),
          fmt::format("/* A model from snug. */\n#include \"{}.h\"\n", options.name) +
              renamed(code, options.name) +
              (task.text ? ""
                         : definition(renamed("const char *const model_labels[MODEL_LABELS]", options.name),
                                      model.labels))};
}

}  // namespace snug
