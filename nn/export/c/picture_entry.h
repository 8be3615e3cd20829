/* The entry points of a picture model. */

APART int label_of(picture* from) {
  if (!HAS_ARENA) return -1;
  run_steps(from);
  return likeliest_label();
}

APART const uint8_t* stored_row(picture* from, int y, uint8_t* room) {
  (void)room;
  return (const uint8_t*)from->source + y * ROW_BYTES;
}

int model_classify(const uint8_t* pixels) {
  picture from = {stored_row, pixels, 0};
  return label_of(&from);
}

#if !MODEL_CAMERA
uint8_t* model_pixels(void) { return HAS_ARENA ? AT(uint8_t, INPUT_OFFSET) : NULL; }
#endif

#if MODEL_CHANNELS == 1 || MODEL_CHANNELS == 3
int model_classify_frame(const void* data, int width, int height, int stride, model_frame_format format) {
  frame f = {(const uint8_t*)data, width, height, stride, format, {0, 0}, {0, 0}};
  picture from = {frame_row, &f, 0};
  return open_frame(&f) ? label_of(&from) : -1;
}
#else
INLINE int scales_frames_as_expected(void) { return 1; }
#endif

int model_self_test(void) {
  picture from = {noise_row, NULL, 1};
  return HAS_ARENA && scales_frames_as_expected() && label_of(&from) >= 0 && is_as_expected();
}
