// The task of predicting the next word.
#include <algorithm>

#include <snug/data/io/text_file.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/tasks/task_kind.hpp>
#include <snug/nn/tasks/text_data.hpp>
#include <snug/nn/tasks/text_learner.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// ENAS's reward, c / perplexity^2. By default c is the square of the group's median, which keeps rewards
/// near one however good the shared weights are.
double perplexity_reward(double perplexity, double median, std::optional<double> scale) {
  return scale.value_or(std::pow(median, 2)) / std::pow(perplexity, 2);
}

/// Times a small LSTM on blank text.
double time_text_training() {
  constexpr int words = 1000, hidden = 64, tokens = 5000;
  const Corpus corpus{.vocabulary = std::vector<std::string>(words), .train = std::vector<int>(tokens)};
  const Recipe recipe = short_text_recipe();
  const Graph graph = lstm_model(hidden, words);
  return static_cast<double>(count(graph).macs) * recipe.batch * recipe.sequence /
         step_seconds(graph, corpus, recipe);
}

TaskTraits text_traits() {
  const Metric perplexity{.name = "perplexity",
                          .higher_is_better = false,
                          .reward = perplexity_reward,
                          .reward_is_relative = true};
  return {.model_noun = "a language model",
          .metric = perplexity,
          .default_parameters = 2e6,
          .max_macs = 1e7,
          .can_explode = true,
          .options_for_speed = "--vocabulary or --hidden",
          .predict_arguments = "--text WORDS"};
}

class LanguageModelling final : public TaskKind {
 public:
  LanguageModelling() : TaskKind(text_traits()) {}

  bool recognises(const Task& task) const override { return task.text; }
  bool recognises(const DataSource& source) const override { return source.looks_like_text(); }
  Task usual_task(const DataSource& source) const override {
    return source.text.words > 0 ? Task::words(source.text.words) : Task::words();
  }

  std::unique_ptr<TaskData> load(const DataSource& source, const Observer& observer,
                                 const HeightChooser& /*choose*/) const override {
    source.require_text();
    if (!source.text.vocabulary.empty())
      return text_data(load_corpus_to_continue(source.path, source.text, source.earlier), source.path,
                       observer);
    Corpus corpus = source.text_by_position ? load_corpus_by_position(source.path, source.text)
                                            : load_corpus(source.path, source.text);
    if (source.text_by_position)
      observer.warn(
          "This run began with an earlier release, and keeps its vocabulary and splits. Those may hold "
          "private "
          "words and copies; a new run leaves them out.");
    return text_data(std::move(corpus), source.path, observer);
  }

  std::unique_ptr<TestData> load_unseen(const DataSource& source, const Model& model,
                                        const Observer& observer) const override {
    source.require_text();
    const CorpusSettings settings{.encoding = source.text.encoding,
                                  .rule = model.tokens,
                                  .vocabulary = model.labels,
                                  .capitals = model.capitals};
    return text_data(load_unseen_text(source.path, settings, model.seen), source.path, observer);
  }

  void read_data_as_for(const Model& model, DataSource& source) const override {
    CorpusSettings& text = source.text;
    if (text.rule && (*text.rule == TokenRule::spaces) != (model.tokens == TokenRule::spaces))
      fail<InputError>("--tokens: a model that goes on learning keeps its rule");
    text.rule = model.tokens;
    text.vocabulary = model.labels;
    text.capitals = model.capitals;
  }

  std::string firmware_input(const Model& /*model*/, const std::string& example) const override {
    const std::string line = decode_text(example, "");
    if (line.find_first_not_of(' ') == std::string::npos || line.size() > 127)
      fail<InputError>("--example: the firmware takes a few words, of at most 127 bytes");
    return line;
  }

  std::unique_ptr<Learner> learner(const Dataset& data, const Recipe& recipe, const ForwardOptions& options,
                                   Random random) const override {
    return std::make_unique<TextLearner>(*data.as<const Corpus*>(), recipe, options, random);
  }
  Recipe default_recipe(const Task& /*task*/, int /*examples*/, std::optional<int> /*batch*/) const override {
    return short_text_recipe();
  }
  void refuse_foreign(const RecipeOverrides& overrides) const override {
    if (overrides.flip || overrides.shift || overrides.erase || overrides.distort || overrides.micro_batch)
      fail<InputError>("--flip, --shift, --erase, --distort and --micro-batch are for pictures");
    if (overrides.precision == Precision::bf16 && !supports_bf16())
      fail<InputError>("--precision bf16 for text needs a processor with AVX-512 BF16; use fp32");
  }
  /// Recurrent networks take a high learning rate, tight gradient clipping and hardly any weight decay.
  void use_sgd(Recipe& recipe) const override {
    recipe.optimiser = {.weight_decay = 1e-6F, .max_gradient_norm = 0.25F};
    recipe.schedule.peak = 2;
  }

  /// ENAS's cell at the same width. If `graph` is a cell alone, without an embedding, so is the baseline.
  Baseline baseline(const Graph& graph) const override {
    const Task task = graph.task();
    const Graph whole = highway_model(
        enas_highway_cell(), recurrent_cell(graph)->shape.channels, task.classes,
        task.text ? EmbeddingSize{embedding_of(graph).entries, embedding_of(graph).shape.channels}
                  : EmbeddingSize{});
    return {"enas-rnn", task.text ? whole : cell_alone(whole)};
  }

  /// A batch of text is never split.
  int micro_batch(const Recipe& recipe, const Graph& graph, int examples, const MemoryLimits& limits,
                  const Observer& /*observer*/) const override {
    const std::int64_t needed = sequence_bytes(graph, std::min(recipe.batch * recipe.sequence, examples));
    if (needed <= limits.available_bytes) return 0;
    fail<InputError>("training needs ", format_bytes(static_cast<double>(needed)), " of memory, and ",
                     format_bytes(static_cast<double>(limits.available_bytes)),
                     " are available; choose a smaller --hidden or --batch");
  }

  std::int64_t memory_for_one(const Graph& graph) const override { return sequence_bytes(graph, 1); }

  double training_macs_per_second() const override {
    static const double speed = time_text_training();
    return speed;
  }

  /// A network should see the text three times. Where that would rule out all but the smallest, fewer will
  /// do, as long as it gets its least steps four times over, and its scores.
  TrainableMacs trainable_macs(double total_macs, int examples) const override {
    constexpr double epochs = 3, lowest_limit = 4e6, scoring_in_epochs = 0.15;
    const Recipe recipe = short_text_recipe();
    const double min_words =
        4.0 * min_timed_steps * recipe.batch * recipe.sequence + scoring_in_epochs * examples;
    const double affordable = total_macs / min_words;
    const double for_all_epochs = nearest_power_of_two(total_macs / (epochs * std::max(examples, 1)));
    return {affordable, std::min(std::max(for_all_epochs, lowest_limit), nearest_power_of_two(affordable))};
  }
};

}  // namespace

const TaskKind& language_modelling() {
  static const LanguageModelling kind;
  return kind;
}

Dataset::Dataset(const Corpus& corpus) : Dataset(language_modelling(), &corpus) {}

}  // namespace snug
