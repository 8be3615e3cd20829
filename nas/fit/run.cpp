#include <numeric>

#include <fmt/format.h>

#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/devices.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/nn/train/mirror_test.hpp>
#include <snug/nn/train/shift_test.hpp>
#include <snug/nn/train/training_plan.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr double loading_share = 0.1, mirror_test_share = 0.1, least_training_share = 0.6;  // of a time limit

bool parse_yes(const std::string& text) {
  if (text == "yes" || text == "true") return true;
  if (text == "no" || text == "false") return false;
  fail<InputError>("expected yes or no, got '", text, "'");
}

/// Whether the run is long enough to spare the mirror test its steps.
bool can_test_mirroring(const Duration& duration) {
  if (duration.seconds == 0)
    return duration.steps.empty() ||
           std::accumulate(duration.steps.begin(), duration.steps.end(), 0.0) >= 2 * mirror_test_steps;
  return duration.seconds >= 10 &&
         mirror_test_macs / training_macs_per_second(false) <= mirror_test_share * duration.seconds;
}

std::vector<int> parse_steps(const std::string& text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() > 1 && parts.size() < Pace::least_rounds) {
    fail<InputError>("expected a number without commas, or the round_steps that a run recorded, got '", text,
                     "'");
  }
  std::vector<int> steps;
  steps.reserve(parts.size());
  for (const std::string& part : parts)
    steps.push_back(parse_whole(part, parts.size() == 1 ? 1 : 0, 1'000'000'000));
  return steps;
}

}  // namespace

Option json_option(bool& target) { return flag("--json", target, "Print the result as one JSON object"); }

Option threads_option() {
  return {"--threads", "N", "Threads to use (default: one per core)",
          [](const std::string& text) { set_threads(parse_whole(text, 1, 1024)); }};
}

std::vector<Option> RunOptions::options() {
  return join(
      {data.options(true),
       {text_option("--out", "DIR", out, "The run folder (default: a new one under runs/)"),
        option("--time", "T", duration.seconds, parse_seconds, "Run for this long, such as 10m"),
        whole_option("--epochs", duration.epochs, 1, 1'000'000, "Run for this many epochs"),
        option("--steps", "N", duration.steps, parse_steps,
               "Run for this many steps, or repeat a run's round_steps"),
        whole_option("--batch", batch, 1, 1 << 16, "Pictures, or streams of text, per step"),
        option("--memory", "SIZE", memory, parse_bytes,
               "For training, beside the data (default: what is free)"),
        whole_option("--micro-batch", micro_batch, 2, 1 << 16,
                     "Pictures to run at once (default: as many as fit)"),
        option("--rate", "X", rate, parse_positive, "The peak learning rate"),
        option("--flip", "yes|no", flip, parse_yes,
               "Mirror pictures at random (default: if that keeps their labels)"),
        option("--shift", "yes|no", shift, parse_yes,
               "Shift and zoom pictures at random (default: if that keeps their labels)"),
        option("--erase", "yes|no", erase, parse_yes,
               "Put noise over a random rectangle in half of the pictures"),
        choice_option("--optimiser", {"sgd", "adam", "adamw", "nadam"}, optimiser,
                      "In place of the recipe's, with its usual rate"),
        option("--dropout", "X", dropout, parse_number, "Scales a language model's dropout (default: 1)"),
        choice_option("--precision", {"fp32", "bf16"}, precision,
                      "Of a language model's matrix products (default: fp32)"),
        option("--checkpoint-every", "T", checkpoint_seconds, parse_seconds,
               "Save the run this often (default: 30s)"),
        option("--seed", "N", seed, parse_seed, "Seeds all randomness (default: 0)"), threads_option(),
        json_option(json)}});
}

void RunOptions::keep_labels(Augmentation& augmentation, const Data& pictures, RunFolder& folder) {
  const auto examples = std::get<TrainingData>(pictures.examples());
  if (!flip) {
    const Json found = folder.once("flip", [&] {
      return can_test_mirroring(duration) ? Json(mirroring_keeps_labels(examples, mirror_test_steps))
                                          : Json();
    });
    flip = found == true;
    if (!found.is_null())
      say(*flip ? "Mirrored pictures keep their labels, so training uses them."
                : "Mirroring may change the labels, so training does without; --flip yes overrides that.");
  }
  if (!shift) {
    shift = shifting_keeps_labels(examples.train);
    if (!*shift)
      say("Some classes differ by position, so training does not shift pictures; --shift yes overrides "
          "that.");
  }
  augmentation.flip = *flip;
  if (!*shift) augmentation.moved = 0;
}

void RunOptions::forgive(double seconds) {
  clock.add(-seconds);
  forgiven_seconds += seconds;
}

void RunOptions::forgive_loading() {
  const double excess = clock.seconds() - loading_share * duration.seconds;
  if (duration.seconds == 0 || excess <= 0) return;
  forgive(excess);
  if (excess >= 1)
    say("Getting ready took " + format_clock(clock.seconds() + excess) + ", of which " +
        format_clock(excess) + " does not count towards --time.");
}

Recipe RunOptions::adjust(Recipe recipe, const Task& task) const {
  if (task.text && (flip || shift || erase || micro_batch > 0))
    fail<InputError>("--flip, --shift, --erase and --micro-batch are for pictures");
  if (!task.text && (dropout || precision == "bf16"))
    fail<InputError>("--dropout and --precision bf16 are for text");
  if (precision == "bf16") {
    if (!supports_bf16())
      fail<InputError>("--precision bf16 needs a processor with AVX-512 BF16, and these are the ", isa().name,
                       " kernels without it; use fp32");
    recipe.precision = Precision::bf16;
  }
  for (float* chance :
       {&recipe.dropout.words, &recipe.dropout.input, &recipe.dropout.hidden, &recipe.dropout.output}) {
    *chance *= static_cast<float>(dropout.value_or(1));
    if (*chance < 0 || *chance > 0.95F)
      fail<InputError>("--dropout: it would make a chance of ", *chance, ", outside 0 to 0.95");
  }
  if (batch > 0) recipe.batch = batch;
  if (erase) {
    recipe.augmentation.erase = *erase ? 0.5F : 0;
    recipe.augmentation_onset = 0;
  }
  if (optimiser == "sgd") {
    recipe.optimiser = {.decay = task.text ? 1e-6F : 5e-4F, .clip = task.text ? 0.25F : 5};
    recipe.schedule.peak = task.text ? 2 : 0.1;
  } else if (!optimiser.empty()) {
    const Method method = optimiser == "adam"    ? Method::adam
                          : optimiser == "adamw" ? Method::adamw
                                                 : Method::nadam;
    recipe.optimiser = {
        .method = method, .decay = method == Method::adamw ? 0.1F : 0, .clip = recipe.optimiser.clip};
    recipe.schedule.peak = 0.002;
  }
  if (rate || !optimiser.empty()) recipe.schedule.easing = 0;
  recipe.schedule.peak = rate.value_or(recipe.schedule.peak);
  recipe.augmentation.flip = flip.value_or(recipe.augmentation.flip);
  if (shift) recipe.augmentation.moved = *shift ? 1 : 0;
  return recipe;
}

int RunOptions::micro_batch_within_memory(const Recipe& recipe, const Graph& largest, int examples,
                                          std::int64_t activation_bytes) const {
  const std::int64_t available =
      std::min(available_memory(), static_cast<std::int64_t>(memory.value_or(1e18)));
  const auto megabytes = [](std::int64_t bytes) {
    return format_amount(static_cast<double>(bytes), Unit::bytes);
  };
  if (largest.task().text) {
    const std::int64_t needed = sequence_bytes(largest, std::min(recipe.batch * recipe.sequence, examples));
    if (needed <= available) return 0;
    fail<InputError>("training needs ", megabytes(needed), " of memory, and ", megabytes(available),
                     " are available; choose a smaller --hidden or --batch");
  }
  const int whole = std::min(recipe.batch, examples),
            wanted = micro_batch > 0 ? std::min(micro_batch, whole) : whole;
  const int samples = samples_that_fit(largest, wanted, activation_bytes, available);
  set_threads(threads_that_fit(largest, samples, activation_bytes, available));
  if (samples < wanted)
    say(fmt::format("A batch of {} would take {} of the {} available, so it runs {} pictures at a time.",
                    wanted, megabytes(training_bytes(largest, wanted, activation_bytes, planned_threads)),
                    megabytes(available), samples));
  return samples < whole ? samples : 0;
}

Duration RunOptions::remaining(int default_epochs) const {
  const int given = int{duration.seconds > 0} + int{!duration.steps.empty()} + int{duration.epochs > 0};
  if (given > 1) fail<InputError>("give only one of --time, --epochs and --steps");
  if (duration.seconds > 0) return {std::max(duration.seconds - clock.seconds(), 1e-3)};
  return given == 0 ? Duration{.epochs = default_epochs} : duration;
}

Duration RunOptions::for_training(int default_epochs) const {
  Duration left = remaining(default_epochs);
  left.seconds = std::max(left.seconds, least_training_share * duration.seconds);
  return left;
}

void RunOptions::refuse_time(double seconds, const Task& task) const {
  constexpr double margin = 1.5;  // timings vary
  fail<InputError>("--time ", fmt::format("{:g}", duration.seconds),
                   "s is too short to train on this data here. It needs about ",
                   std::lround(std::ceil(margin * seconds)), "s: raise --time, or lower ",
                   task.text ? "--vocabulary or --hidden" : "--resolution or --batch");
}

void RunOptions::describe(Summary& summary, const Recipe& recipe, const std::vector<int>& round_steps,
                          double step_ms) const {
  const int steps = std::accumulate(round_steps.begin(), round_steps.end(), 0);
  summary.json.update({{"steps", steps},
                       {"step_ms", step_ms},
                       {"seconds", clock.seconds() + forgiven_seconds},
                       {"isa", isa().name},
                       {"threads", threads()},
                       {"round_steps", fmt::format("{}", fmt::join(round_steps, ","))}});
  if (flip) summary.json["flip"] = *flip;
  if (shift) summary.json["shift"] = *shift;
  if (recipe.micro_batch > 0) summary.json["micro_batch"] = recipe.micro_batch;
  std::string workers = fmt::format("{} thread{}", threads(), threads() == 1 ? "" : "s");
  if (team_size() > 1) {
    summary.json.update({{"ranks", team_size()}, {"summed_bytes", summed_bytes()}});
    workers = fmt::format("{} ranks of {}", team_size(), workers);
  }
  summary.row("time", fmt::format("{} for {} steps of {:.3g} ms ({}, {})",
                                  format_clock(clock.seconds() + forgiven_seconds), with_commas(steps),
                                  step_ms, isa().name, workers));
}

}  // namespace snug
