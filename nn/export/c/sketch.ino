// Runs the model once a second or as its samples arrive, and prints its answer and its time to the serial monitor.

#if MODEL_SHARED_ARENA
static uint32_t arena[MODEL_ARENA_BYTES / 4];
#endif
#if MODEL_CAMERA
static uint8_t frame[MODEL_CAMERA_BYTES];
#endif

void setup() {
  Serial.begin(115200);
  while (!Serial && millis() < 3000) {
  }
#if MODEL_SHARED_ARENA
  model_use_arena(arena, sizeof arena);
#endif
  Serial.println(model_self_test() ? "Self-test: passed" : "Self-test: FAILED");
}

void loop() {
#if MODEL_TEXT
  // The likeliest first word of a line. Go on with model_read_text("see you in").
  const unsigned long start = micros();
  const int label = model_restart();
#elif MODEL_SIGNAL
  // Put your microphone's or your sensors' samples here as they arrive, in place of these zeros.
  const model_sample samples[MODEL_SAMPLE_CHANNELS] = {0};
  if (!model_push(samples, 1)) return;
  const unsigned long start = micros();
  const int label = model_classify_window();
#elif MODEL_CAMERA
  // Put your camera's frame here, in place of this flat one.
  memset(frame, 128, sizeof frame);
  const unsigned long start = micros();
  const int label = model_classify_frame(frame, MODEL_CAMERA_WIDTH, MODEL_CAMERA_HEIGHT, 0, MODEL_CAMERA_FORMAT);
#else
  // Put your picture here, in place of this grey one; or give a camera's frame to model_classify_frame.
  memset(model_pixels(), 128, MODEL_PIXEL_BYTES);
  const unsigned long start = micros();
  const int label = model_classify(model_pixels());
#endif
  const unsigned long elapsed = micros() - start;

#if MODEL_TEXT
  Serial.print(model_word(label));
#else
  Serial.print(model_labels[label]);
#endif
  Serial.print(", ");
  Serial.print(100 * model_probability(label));
  Serial.print("%, ");
  Serial.print(elapsed / 1000.0f);
  Serial.println(" ms");
#if !MODEL_SIGNAL
  delay(1000);
#endif
}
