#if MODEL_SHARED_ARENA
/* Call this first, with at least MODEL_ARENA_BYTES at a multiple of 4. It returns 1 if they will do; until
 * then, every run returns -1. Between runs the memory is yours or another model's, but results and a language
 * model's state are lost when it is written to. */
int model_use_arena(void* memory, size_t bytes);
#endif

#if MODEL_TEXT
/* Each of these three returns the likeliest next word, which is never <unk> or <eos>. Call `model_restart`
 * first: it forgets all that was read. To end a line, read the word MODEL_END_OF_LINE. */
int model_restart(void);
int model_read_word(int word);
int model_read_text(const char* text); /* finished words, in UTF-8 */

/* Writes up to `count` of the likeliest next words, the best first, and returns how many. With the `start` of
 * a word, they are those that complete it; otherwise pass "". */
int model_suggest(const char* start, int* words, int count);

/* A word in UTF-8, in its usual capitals. The text lies in the arena until the next call of any of these. */
const char* model_word(int word);
/* A token's number, or MODEL_UNKNOWN_WORD. */
int model_find_word(const char* word);
#else
/* The class names, in UTF-8. */
extern const char* const model_labels[MODEL_LABELS];
#endif

#if MODEL_SIGNAL
#if MODEL_SOUND
typedef int16_t model_sample; /* of one microphone, at MODEL_SAMPLE_RATE */
#else
typedef float model_sample; /* in the units of the training data, and in the order of MODEL_SENSORS */
#endif

/* Takes `count` samples of each channel as [sample][channel], in blocks of any size, and keeps the latest
 * window. Returns 1 if an answer is due: once that window is full, and then every MODEL_STRIDE_SAMPLES. It
 * uses the arena, so it must not interrupt another of these calls, but it leaves the last results alone. */
int model_push(const model_sample* samples, int count);

/* Returns the likeliest label for the latest window, at any time. Before the first sample there was silence,
 * or a sensor at rest. */
int model_classify_window(void);

/* Above 0 if the window has moved since the last answer, as at the end of a short recording. */
int model_new_frames(void);

/* Forgets all samples, as `model_self_test` does too. */
void model_restart(void);
#elif !MODEL_TEXT
/* Returns the likeliest label. `pixels` is [height][width][channel], 0 to 255. */
int model_classify(const uint8_t* pixels);

#if MODEL_CHANNELS == 1 || MODEL_CHANNELS == 3
typedef enum {
  MODEL_FRAME_RGB565_LE, /* the low byte first, as a uint16_t lies in memory */
  MODEL_FRAME_RGB565_BE, /* the high byte first, as many cameras send it */
  MODEL_FRAME_YUYV,      /* Y U Y V for two pixels, by BT.601 with Y from 16 to 235 */
  MODEL_FRAME_GREY,
  MODEL_FRAME_RGB888
} model_frame_format;

/* The same for a camera's frame of any size, which it scales as it reads. `stride` is the bytes from one row
 * to the next, or 0 if there are no gaps. Returns -1 if the arguments describe no frame. */
int model_classify_frame(const void* data, int width, int height, int stride, model_frame_format format);
#endif

#if !MODEL_CAMERA
/* Room for a picture inside the arena, which saves a buffer. `model_classify` may be given it, and overwrites
 * it. */
uint8_t* model_pixels(void);
#endif
#endif

/* Of the last run. `probabilities` has room for MODEL_LABELS. */
void model_probabilities(float* probabilities);
float model_probability(int label);
float model_logit(int label);

#if MODEL_NOVELTY_TEST
/* 1 if the last input was like those that the model learnt from, and 0 if it is likely none of its classes.
 * Call it before writing another picture to `model_pixels`. */
int model_known(void);
#endif

/* Runs a known input, and returns 1 if the result is the one that snug got. */
int model_self_test(void);
