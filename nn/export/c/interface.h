/* The class names, or the vocabulary, in UTF-8. */
extern const char* const model_labels[MODEL_LABELS];

#if MODEL_TEXT
/* Each of these two returns the likeliest next word, which is never <unk>. Call `model_restart` first: it
 * starts a new line. */
int model_restart(void);
int model_read_word(int word);

/* A token's number, or MODEL_UNKNOWN_WORD. */
int model_find_word(const char* word);
#else
/* Returns the likeliest label. `pixels` is [height][width][channel], 0 to 255. */
int model_classify(const uint8_t* pixels);

/* Room for a picture inside the arena, which saves a buffer. `model_classify` may be given it, and overwrites
 * it. */
uint8_t* model_pixels(void);
#endif

/* Of the last run. `probabilities` has room for MODEL_LABELS. */
void model_probabilities(float* probabilities);
float model_probability(int label);
float model_logit(int label);

#if MODEL_NOVELTY_TEST
/* 1 if the last picture was like those that the model learnt from, and 0 if it is likely none of its classes.
 * Call it before writing the next picture to `model_pixels`. */
int model_known(void);
#endif

/* Runs a known input, and returns 1 if the result is the one that snug got. */
int model_self_test(void);
