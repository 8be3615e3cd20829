/* Runs an exported model on one input and prints the time, the class and its probability, as Desai et al. do.
 * It formats its own numbers, since printf would be larger than many a model. */
#include "model.h"
#include "platform.h"

/* `number` in units of 10^-decimals. */
static void print_number(uint32_t number, int decimals) {
  char digits[16], *first = digits + sizeof digits - 1;
  *first = '\0';
  for (int place = 0; number > 0 || place <= decimals; ++place, number /= 10) {
    if (place == decimals && decimals > 0) *--first = '.';
    *--first = (char)('0' + number % 10);
  }
  board_print(first);
}

#if MODEL_TEXT
/* The input is a line of text. The time is that of reading its last word and of three suggestions. */
static int run(uint32_t* ticks) {
  char line[128];
  int length = board_read_input((uint8_t*)line, sizeof line - 1), words[3];
  while (length > 0 && line[length - 1] == ' ') --length;
  if (length <= 0) return -1;
  int last = length;
  while (last > 0 && line[last - 1] != ' ') --last;
  line[length] = '\0';
  if (last > 0) {
    line[last - 1] = '\0';
    model_read_text(line);
  }
  const uint32_t before = board_ticks();
  const int best = model_read_text(line + last), count = model_suggest("", words, 3);
  *ticks = board_ticks() - before;
  board_print("Suggestions:");
  for (int i = 0; i < count; ++i) {
    board_print(" ");
    board_print(model_word(words[i]));
  }
  board_print("\n");
  return best;
}
#elif MODEL_SIGNAL
/* Over all windows of the recording, as in `snug predict`. */
static float probability_sums[MODEL_LABELS];
static int answers, any_known;

static void answer(void) {
  model_classify_window();
  for (int label = 0; label < MODEL_LABELS; ++label) probability_sums[label] += model_probability(label);
  ++answers;
#if MODEL_NOVELTY_TEST
  any_known |= model_known();
#endif
}

/* The input is a recording, which arrives in small blocks. The time is that of all of it. */
static int run(uint32_t* ticks) {
  enum { BLOCK = MODEL_SOUND ? 32 : 1 };
  static model_sample block[BLOCK * MODEL_SAMPLE_CHANNELS];
  for (int count = 1; count > 0;) {
    count = board_read_samples(block, sizeof block) / (int)(sizeof block / BLOCK);
    const uint32_t before = board_ticks();
    if (count > 0 ? model_push(block, count) : model_new_frames()) answer();
    *ticks += board_ticks() - before;
  }
  int best = 0;
  for (int label = 1; label < MODEL_LABELS; ++label)
    best = probability_sums[label] > probability_sums[best] ? label : best;
  return answers > 0 ? best : -1;
}
#elif MODEL_CAMERA
static int run(uint32_t* ticks) {
  static uint8_t frame[MODEL_CAMERA_BYTES];
  if (board_read_input(frame, MODEL_CAMERA_BYTES) != MODEL_CAMERA_BYTES) return -1;
  const uint32_t before = board_ticks();
  const int best =
      model_classify_frame(frame, MODEL_CAMERA_WIDTH, MODEL_CAMERA_HEIGHT, 0, MODEL_CAMERA_FORMAT);
  *ticks = board_ticks() - before;
  return best;
}
#else
static int run(uint32_t* ticks) {
  if (board_read_input(model_pixels(), MODEL_PIXEL_BYTES) != MODEL_PIXEL_BYTES) return -1;
  const uint32_t before = board_ticks();
  const int best = model_classify(model_pixels());
  *ticks = board_ticks() - before;
  return best;
}
#endif

int main(void) {
#if MODEL_SHARED_ARENA
  static uint32_t arena[MODEL_ARENA_BYTES / 4];
  model_use_arena(arena, sizeof arena);
#endif
  const int passed = model_self_test();
  board_print(passed ? "Self-test: passed\n" : "Self-test: FAILED\n");
  uint32_t ticks = 0;
  const int best = run(&ticks);
  if (best < 0) {
    board_print("No input of the right size\n");
    return 2;
  }
  const uint32_t rate = board_ticks_per_millisecond;
  board_print("Time: ");
  print_number(ticks / rate * 1000 + ticks % rate * 1000 / rate, 3);
  board_print(" ms\nClass: ");
#if MODEL_TEXT
  board_print(model_word(best));
#else
  board_print(model_labels[best]);
#endif
  board_print("\nProbability: ");
#if MODEL_SIGNAL
  print_number((uint32_t)(probability_sums[best] / (float)answers * 1000 + 0.5f), 1);
#else
  print_number((uint32_t)(model_probability(best) * 1000 + 0.5f), 1);
#endif
  board_print("%\n");
#if MODEL_NOVELTY_TEST && MODEL_SIGNAL
  board_print(any_known ? "Known: yes\n" : "Known: no\n");
#elif MODEL_NOVELTY_TEST
  board_print(model_known() ? "Known: yes\n" : "Known: no\n");
#endif
  return !passed;
}
