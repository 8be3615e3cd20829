/* The entry points of a model for sound or sensors. The window of features is the network's picture. */

/* It lies outside the arena, so that other models may use that between two blocks of samples. */
static struct {
  stream_position at;
  sample held[FRAME_VALUES];
  uint8_t window[WINDOW_BYTES];
} stream;

/* The words are volatile, or the compiler would call a memset that may not be there. */
SELDOM APART void clear_words(void* first, size_t bytes) {
  typedef volatile uint32_t ANY_TYPE word;
  for (size_t i = 0; i < bytes / 4; ++i) ((word*)first)[i] = 0;
}

void model_restart(void) { clear_words(&stream, sizeof stream); }

int model_push(const model_sample* samples, int count) {
  if (!HAS_ARENA) return 0;
  for (int i = 0; i < count * MODEL_SAMPLE_CHANNELS; ++i)
    push_value(&settings, &stream.at, samples[i], stream.held, AT(float, FRONT_END_SCRATCH), stream.window);
  return is_answer_due(&settings, &stream.at);
}

int model_new_frames(void) { return stream.at.new_frames; }

/* Rows are read in order, so `state` is the next byte of the ring. */
APART const uint8_t* window_row(picture* from, int y, uint8_t* room) {
  (void)y;
  uint32_t next = from->state;
  for (int i = 0; i < ROW_BYTES; ++i) {
    room[i] = stream.window[next];
    if (++next == WINDOW_BYTES) next = 0;
  }
  from->state = next;
  return room;
}

APART int label_of(picture* from) {
  if (!HAS_ARENA) return -1;
  if (HAS_STATES) clear_words(ARENA, MODEL_ARENA_BYTES);
  for (int run = 0; run < RUNS_PER_ANSWER; ++run) run_steps(from);
  return likeliest_label();
}

int model_classify_window(void) {
  picture from = {window_row, NULL, (uint32_t)stream.at.oldest};
  stream.at.new_frames = 0;
  stream.at.has_answered = 1;
  return label_of(&from);
}

/* Pushes one frame of noise. A feature may round the other way than it did for snug. */
SELDOM APART int frames_as_expected(void) {
  uint32_t state = 1;
  int agrees = 1;
  model_restart();
  for (int i = 0; i < settings.frame_length; ++i) {
    /* `held` is where the values would go anyway. */
    sample* const values = stream.held + i * MODEL_SAMPLE_CHANNELS;
    for (int c = 0; c < MODEL_SAMPLE_CHANNELS; ++c) {
      const int noise = (int)(next_number(&state) >> 12) - 2048;
      values[c] = MODEL_SOUND ? (sample)noise
                              : (sample)(channel_centres[c] + (float)noise / (2048 * channel_gains[c]));
    }
    model_push(values, 1);
  }
  for (size_t i = 0; i < sizeof expected_frame; ++i)
    agrees &= stream.window[i] + 1 >= expected_frame[i] && stream.window[i] <= expected_frame[i] + 1;
  model_restart();
  return agrees;
}

int model_self_test(void) {
  picture from = {noise_row, NULL, 1};
  return HAS_ARENA && frames_as_expected() && label_of(&from) >= 0 && is_as_expected();
}
