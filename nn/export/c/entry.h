/* What model.h declares. */

float model_logit(int label) {
#if MODEL_INT8
  return OUTPUT_SCALE * (float)(OUTPUT[label] - OUTPUT_ZERO);
#else
  return OUTPUT[label];
#endif
}

void model_probabilities(float* probabilities) {
  float peak = model_logit(0), total = 0;
  for (int i = 0; i < MODEL_LABELS; ++i) peak = model_logit(i) > peak ? model_logit(i) : peak;
  for (int i = 0; i < MODEL_LABELS; ++i) total += probabilities[i] = exponential(model_logit(i) - peak);
  for (int i = 0; i < MODEL_LABELS; ++i) probabilities[i] /= total;
}

float model_probability(int label) {
  float total = 0;
  for (int i = 0; i < MODEL_LABELS; ++i) total += exponential(model_logit(i) - model_logit(label));
  return 1 / total;
}

/* Returns the likeliest label. <unk> is no word to suggest, so a language model passes over it. */
APART int run_steps(void) {
  for (size_t i = 0; i < sizeof steps / sizeof steps[0]; ++i) steps[i].run(&steps[i]);
#if MODEL_TEXT
  int best = MODEL_UNKNOWN_WORD == 0;
  for (int i = 1; i < MODEL_LABELS; ++i)
    best = OUTPUT[i] > OUTPUT[best] && i != MODEL_UNKNOWN_WORD ? i : best;
#else
  int best = 0;
  for (int i = 1; i < MODEL_LABELS; ++i) best = OUTPUT[i] > OUTPUT[best] ? i : best;
#endif
  return best;
}

/* The self-test's input is this sequence, which takes no flash. */
INLINE uint32_t next_number(uint32_t* state) { return (*state = *state * 1664525u + 1013904223u) >> 8; }

APART int is_as_expected(void) {
  for (size_t i = 0; i < sizeof expected / sizeof expected[0]; ++i) {
    const float error = model_logit((int)i) - expected[i];
    if (!(error <= TOLERANCE && error >= -TOLERANCE)) return 0;
  }
  return 1;
}

#if MODEL_TEXT
int model_read_word(int word) {
  if (word < 0 || word >= MODEL_LABELS) word = MODEL_UNKNOWN_WORD;
  INPUT[0] = (float)word;
  return run_steps();
}

int model_find_word(const char* word) {
  for (int i = 0; i < MODEL_LABELS; ++i) {
    const char *a = word, *b = model_labels[i];
    while (*a && *a == *b) ++a, ++b;
    if (*a == *b) return i;
  }
  return MODEL_UNKNOWN_WORD;
}

int model_restart(void) {
  memset(&arena, 0, sizeof arena);
  return model_read_word(MODEL_END_OF_LINE);
}

int model_self_test(void) {
  uint32_t state = 1;
  model_restart();
  for (int i = 0; i < 3; ++i) model_read_word((int)(next_number(&state) % MODEL_LABELS));
  const int passed = is_as_expected();
  model_restart();
  return passed;
}
#else
/* At the end of the input's place, so that widening the pixels in order never overtakes them. */
uint8_t* model_pixels(void) { return (uint8_t*)(INPUT + MODEL_PIXEL_BYTES) - MODEL_PIXEL_BYTES; }

int model_classify(const uint8_t* pixels) {
#if MODEL_NOVELTY_TEST
  IS_BLANK = (value)is_blank(pixels);
#endif
  for (int i = 0, c = 0; i < MODEL_PIXEL_BYTES; ++i, c = c + 1 == MODEL_CHANNELS ? 0 : c + 1) {
#if MODEL_INT8
    INPUT[i] = normalised[256 * c + pixels[i]];
#else
    INPUT[i] = (float)pixels[i] * normalised[2 * c] + normalised[2 * c + 1];
#endif
  }
  return run_steps();
}

int model_self_test(void) {
  uint32_t state = 1;
  for (int i = 0; i < MODEL_PIXEL_BYTES; ++i) model_pixels()[i] = (uint8_t)(next_number(&state) >> 16);
  model_classify(model_pixels());
  return is_as_expected();
}
#endif
