/* The results of the last run. */

#define OUTPUT AT(value, OUTPUT_OFFSET)

float model_logit(int label) {
#if MODEL_INT8
  return OUTPUT_SCALE * (float)(OUTPUT[label] - OUTPUT_ZERO);
#elif MODEL_TEXT
  return OUTPUT[label < EMBEDDED_WORDS ? label : MODEL_UNKNOWN_WORD];
#else
  return OUTPUT[label];
#endif
}

#if !MODEL_TEXT
void model_probabilities(float* probabilities) {
  float peak = model_logit(0), total = 0;
  for (int i = 0; i < MODEL_LABELS; ++i) peak = model_logit(i) > peak ? model_logit(i) : peak;
  for (int i = 0; i < MODEL_LABELS; ++i) total += probabilities[i] = exponential(model_logit(i) - peak);
  for (int i = 0; i < MODEL_LABELS; ++i) probabilities[i] /= total;
}

SELDOM float model_probability(int label) {
  float total = 0;
  for (int i = 0; i < MODEL_LABELS; ++i) total += exponential(model_logit(i) - model_logit(label));
  return 1 / total;
}

APART int likeliest_label(void) {
  int best = 0;
  for (int i = 1; i < MODEL_LABELS; ++i) best = OUTPUT[i] > OUTPUT[best] ? i : best;
  return best;
}
#endif

/* The self-test's input is this sequence, which takes no flash. */
INLINE uint32_t next_number(uint32_t* state) { return (*state = *state * 1664525u + 1013904223u) >> 8; }

#if !MODEL_TEXT
SELDOM APART const uint8_t* noise_row(picture* from, int y, uint8_t* room) {
  (void)y;
  for (int i = 0; i < ROW_BYTES; ++i) room[i] = (uint8_t)(next_number(&from->state) >> 16);
  return room;
}
#endif

SELDOM APART int is_as_expected(void) {
  for (size_t i = 0; i < sizeof expected / sizeof expected[0]; ++i) {
    const float error = model_logit((int)i) - expected[i];
    if (!(error <= TOLERANCE && error >= -TOLERANCE)) return 0;
  }
  return 1;
}
