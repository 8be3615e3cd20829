/* The front end, which turns samples into a window of features. Training, the runtime and the generated C all
 * compile this text. Whoever includes it defines the type `sample`, INLINE and COPY_BYTES.
 *
 * Every `hop` samples, the last `frame_length` of them give a frame of features, one byte each:
 *   with bands     the log-mel spectrum of each channel, as [band][channel]
 *   without them   each channel's mean */

typedef struct {
  int channels, frame_length, hop, bands, frames;
  const float *centres, *gains; /* a sample x counts as (x - centre) * gain of its channel */
  const float* cosines;         /* cos(2 pi k / frame_length), for k from 0 to frame_length / 2 */
  const float* band_edges;      /* bands + 2, in FFT bins: band b rises from edge b and falls to edge b + 2 */
} front_end;

/* A band's byte is (decibels + 100) * 2.5. */
enum { LOWEST_DECIBELS = -100, STEPS_PER_10_DECIBELS = 25 };

INLINE int bytes_per_frame(const front_end* f) { return (f->bands > 0 ? f->bands : 1) * f->channels; }

INLINE uint8_t nearest_byte(float x) { return x > 0 ? x < 255 ? (uint8_t)(x + 0.5f) : 255 : 0; }

/* The softsign function, x / (1 + |x|), as a byte. It is fine near zero and never clips. */
INLINE uint8_t compressed(float x) { return nearest_byte(127.5f + 127.5f * x / (1 + (x < 0 ? -x : x))); }

/* 10 log10(power). With power = m 2^e and z = (m - 1) / (m + 1), ln m = 2 (z + z^3 / 3 + z^5 / 5 + ...). */
INLINE float decibels_of(float power) {
  uint32_t bits;
  float m;
  if (!(power > 1e-10f)) return LOWEST_DECIBELS;
  COPY_BYTES(&bits, &power, sizeof bits);
  const int e = (int)((bits + 0x004AFB0Du) >> 23) - 127; /* so that m lies between sqrt(1/2) and sqrt(2) */
  bits -= (uint32_t)e << 23;
  COPY_BYTES(&m, &bits, sizeof m);
  const float z = (m - 1) / (m + 1), z2 = z * z;
  return 3.01029996f * (float)e + 8.68588964f * z * (1 + z2 * (1.0f / 3 + z2 * (1.0f / 5 + z2 * (1.0f / 7))));
}

INLINE float sine_of(const front_end* f, int k) {
  const int from_quarter = f->frame_length / 4 - k;
  return f->cosines[from_quarter < 0 ? -from_quarter : from_quarter];
}

/* Multiplies a channel of `samples` by a Hann window, and takes each pair as one complex number. These go to
 * `z` in bit-reversed order, as the FFT wants them. */
INLINE void load_windowed(const front_end* f, const sample* samples, int channel, float* z) {
  const int length = f->frame_length, half = length / 2;
  /* The window is (1 - cos) / 2. Dividing by its sum makes the levels the same at any length. */
  const float centre = f->centres[channel], gain = f->gains[channel] / (float)length;
  for (int n = 0, reversed = 0; n < length; n += 2) {
    for (int part = 0; part < 2; ++part) {
      const int i = n + part;
      const float x = (float)samples[i * f->channels + channel] - centre;
      z[2 * reversed + part] = x * gain * (1 - f->cosines[i <= half ? i : length - i]);
    }
    int bit = half / 2; /* adds one, with the carry going down */
    for (; reversed & bit; bit /= 2) reversed ^= bit;
    reversed |= bit;
  }
}

/* The radix-2 FFT of frame_length / 2 complex numbers, in place (Cooley and Tukey). */
INLINE void fourier_transform(const front_end* f, float* z) {
  const int length = f->frame_length;
  for (int apart = 2; apart < length; apart *= 2) { /* floats between the two ends of a butterfly */
    for (int first = 0, angle = 0; first < apart; first += 2, angle += length / apart) {
      const float cosine = f->cosines[angle], sine = sine_of(f, angle);
      for (int i = first; i < length; i += 2 * apart) {
        float *const a = z + i, *const b = a + apart;
        const float real = cosine * b[0] + sine * b[1], imaginary = cosine * b[1] - sine * b[0];
        const float a_real = a[0], a_imaginary = a[1];
        a[0] = a_real + real, a[1] = a_imaginary + imaginary;
        b[0] = a_real - real, b[1] = a_imaginary - imaginary;
      }
    }
  }
}

/* |X[k]|^2 of the real samples. Bin k of `z` and its mirror image give the spectra of the even and the odd
 * samples, and one more butterfly joins those. */
INLINE float power_at(const front_end* f, const float* z, int k) {
  const float *const a = z + 2 * k, *const b = z + (f->frame_length - 2 * k);
  const float odd_real = a[1] + b[1], odd_imaginary = b[0] - a[0];
  const float cosine = f->cosines[k], sine = sine_of(f, k);
  const float real = a[0] + b[0] + cosine * odd_real + sine * odd_imaginary;
  const float imaginary = a[1] - b[1] + cosine * odd_imaginary - sine * odd_real;
  return 0.25f * (real * real + imaginary * imaginary);
}

/* One channel's bands in decibels. `scratch` has frame_length + bands floats, and the result is its end. */
INLINE const float* log_mel(const front_end* f, const sample* samples, int channel, float* scratch) {
  float* const bands = scratch + f->frame_length;
  load_windowed(f, samples, channel, scratch);
  fourier_transform(f, scratch);
  /* Between two edges, one triangular filter falls and the next one rises. */
  float risen = 0;
  for (int edge = 0, k = (int)f->band_edges[0] + 1; edge <= f->bands; ++edge) {
    const float low = f->band_edges[edge], high = f->band_edges[edge + 1];
    float rising = 0, falling = 0;
    for (; (float)k < high; ++k) {
      const float power = power_at(f, scratch, k);
      rising += power * ((float)k - low);
      falling += power * (high - (float)k);
    }
    if (edge > 0) bands[edge - 1] = decibels_of(risen + falling / (high - low));
    risen = rising / (high - low);
  }
  return bands;
}

/* From `frame_length` samples of each channel to `bytes_per_frame` features. */
INLINE void make_frame(const front_end* f, const sample* samples, float* scratch, uint8_t* features) {
  for (int c = 0; c < f->channels; ++c) {
    if (f->bands > 0) {
      const float* const bands = log_mel(f, samples, c, scratch);
      for (int b = 0; b < f->bands; ++b)
        features[b * f->channels + c] =
            nearest_byte((bands[b] - (float)LOWEST_DECIBELS) * (0.1f * (float)STEPS_PER_10_DECIBELS));
    } else {
      float sum = 0;
      for (int i = 0; i < f->frame_length; ++i) sum += (float)samples[i * f->channels + c] - f->centres[c];
      features[c] = compressed(sum * f->gains[c] / (float)f->frame_length);
    }
  }
}

/* How far a stream has come. It starts as all zeros, and so does its window. */
typedef struct {
  int held;       /* values towards the next frame */
  int oldest;     /* the window is a ring of frames, and begins at this byte */
  int new_frames; /* since the last answer */
  int has_answered;
} stream_position;

/* The first answer is due once the window is full, and then one for every half window. */
INLINE int is_answer_due(const front_end* f, const stream_position* at) {
  return at->new_frames >= (at->has_answered ? (f->frames + 1) / 2 : f->frames);
}

/* Takes one value; channels take turns. `held` has room for a frame's samples, and `window` for all frames.
 */
INLINE void push_value(const front_end* f, stream_position* at, sample value_in, sample* held, float* scratch,
                       uint8_t* window) {
  const int frame_values = f->frame_length * f->channels, hop_values = f->hop * f->channels;
  const int frame_bytes = bytes_per_frame(f), window_bytes = f->frames * frame_bytes;
  held[at->held++] = value_in;
  if (at->held < frame_values) return;

  make_frame(f, held, scratch, window + at->oldest);
  /* Before a stream begins, a spectrum is silent, and a sensor rests where it starts. */
  if (f->bands == 0 && at->new_frames == 0 && !at->has_answered) {
    for (int i = frame_bytes; i < window_bytes; ++i) window[i] = window[i - frame_bytes];
  }
  at->oldest = at->oldest + frame_bytes < window_bytes ? at->oldest + frame_bytes : 0;
  if (at->new_frames < f->frames) ++at->new_frames;
  at->held -= hop_values;
  for (int i = 0; i < at->held; ++i) held[i] = held[i + hop_values];
}
