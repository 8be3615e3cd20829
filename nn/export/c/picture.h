/* The first step of a picture model: it takes the picture a row at a time, and normalises it. */

/* `row` returns the picture's row y, as [width][channel] bytes. It may make that row in `room`. */
typedef struct picture {
  const uint8_t* (*row)(struct picture*, int y, uint8_t* room);
  const void* source;
  uint32_t state;
} picture;

enum { ROW_BYTES = MODEL_WIDTH * MODEL_CHANNELS };

/* An int8 row is normalised where it lies. A float32 row is larger than its bytes, so those get scratch. */
INLINE uint8_t* room_for_row(int y) {
  return MODEL_INT8 ? (uint8_t*)row_of(&input, y) : AT(uint8_t, INPUT_SCRATCH);
}

INLINE value normalised(int c, int byte) {
#if MODEL_INT8
  return (normalisation + 256 * c * HAS_CHANNEL_TABLES)[byte];
#else
  const float* const line = normalisation + 2 * c * HAS_CHANNEL_TABLES;
  return (float)byte * line[0] + line[1];
#endif
}

/* For the novelty test: a blank frame has almost no covariance between each pixel and the next, even with
 * noise. Values count from the first pixel's, which keeps the sums of such a frame exact. */
typedef struct {
  int32_t origin, previous, sum;
  float products;
} channel_statistics;

/* The arena ends in slack that no step writes, so the last picture's flag takes no RAM of its own. */
#define IS_BLANK (*AT(uint8_t, MODEL_ARENA_BYTES - 1))

APART void input_row(picture* from, int y) {
  const uint8_t* const bytes = from->row(from, y, room_for_row(y));
  value* const out = row_of(&input, y);
#if MODEL_NOVELTY_TEST
  const float count = MODEL_HEIGHT * MODEL_WIDTH;
  float covariance = 0;
  for (int c = 0; c < MODEL_CHANNELS; ++c) {
    channel_statistics* const own = AT(channel_statistics, INPUT_STATISTICS) + c;
    if (y == 0) own->origin = bytes[c], own->previous = own->sum = 0, own->products = 0;
    const int32_t origin = own->origin;
    int32_t previous = own->previous, sum = own->sum, products = 0;
    for (int i = c; i < c + ROW_BYTES; i += MODEL_CHANNELS) {
      const int byte = bytes[i];
      out[i] = normalised(c, byte);
      products += previous * (byte - origin);
      sum += previous = byte - origin;
    }
    own->previous = previous, own->sum = sum, own->products += (float)products;
    if (y + 1 == MODEL_HEIGHT) covariance += own->products - (float)sum * (float)sum / count;
  }
  IS_BLANK = MIN_CONTRAST > 0 && covariance < MIN_CONTRAST * MIN_CONTRAST * count * MODEL_CHANNELS;
#else
  for (int c = 0; c < MODEL_CHANNELS; ++c) {
    for (int i = c; i < c + ROW_BYTES; i += MODEL_CHANNELS) out[i] = normalised(c, bytes[i]);
  }
#endif
}
