/* A network is a table of steps over one arena. Maps are [height][width][channel]. */

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Kernels stay functions of their own, so that their size and speed do not depend on the model around them.
 */
#if defined(__GNUC__) && !defined(__clang__)
#define APART __attribute__((noipa, unused)) static
#define INLINE __attribute__((always_inline, unused)) static inline
#elif defined(__clang__)
#define APART __attribute__((noinline, unused)) static
#define INLINE __attribute__((always_inline, unused)) static inline
#else
#define APART static
#define INLINE static inline
#endif

#if MODEL_INT8
typedef int8_t value;
typedef int32_t wide;

/* The factor value / 2^31 * 2^shift. */
typedef struct {
  int32_t value, shift;
} multiplier;

typedef struct {
  int32_t bias;
  multiplier scale;
} channel;
#else
typedef float value;
typedef float wide;
typedef float channel; /* its bias */
#endif

/* Output i reads inputs i * stride + tap * dilation - pad, for each tap below `size`. */
typedef struct {
  int16_t in, out, size, stride, dilation, pad;
} axis;

typedef struct {
  value* data;
  int32_t pitch;     /* from one pixel to the next */
  int16_t zero;      /* the value that stands for 0 */
  int16_t rectified; /* through a ReLU, on the way in or out */
} view;

/* output = activate(operation(input) + residual) */
typedef struct step {
  void (*run)(const struct step*);
  axis rows, columns;
  int32_t inputs, outputs;
  view input, residual, output;
  void* scratch;
  const value* depthwise; /* [inputs / 4][tap][4] */
  const channel* depthwise_channels;
  const value* weights; /* as `multiply` reads them */
  const channel* channels;
#if MODEL_INT8
  const int8_t* activate;           /* a table, by value + 128 */
  int16_t middle_zero, result_zero; /* between a separable's stages, and before the residual */
  multiplier own, other, total;     /* of the residual's addition */
  multiplier scale;                 /* of a global average or a product of maps */
#else
  float (*activate)(float);
  float factor;
#endif
} step;

/* The taps of a window that lie inside the map. */
typedef struct {
  int first, end;
} taps;

INLINE taps taps_inside(const axis* a, int output) {
  const int start = output * a->stride - a->pad, room = a->in - start;
  taps inside = {0, a->size};
  if (start < 0) inside.first = (a->dilation - 1 - start) / a->dilation;
  if (room <= (a->size - 1) * a->dilation) inside.end = (room + a->dilation - 1) / a->dilation;
  return inside;
}

/* The input pixel under a tap that is inside. */
INLINE const value* under(const step* s, int y, int x, int down, int across) {
  const int row = y * s->rows.stride - s->rows.pad + down * s->rows.dilation;
  const int column = x * s->columns.stride - s->columns.pad + across * s->columns.dilation;
  return s->input.data + (row * s->columns.in + column) * s->input.pitch;
}

INLINE int whole_quads(int count) { return (count + 3) & ~3; }

/* e^x, as 2^n e^r with Taylor's series for a small r. */
APART float exponential(float x) {
  if (!(x > -87.0f)) x = -87.0f;
  if (x > 87.0f) x = 87.0f;
  const int n = (int)(x * 1.44269504f + 127.5f) - 127;
  const float r = x - (float)n * 0.693359375f + (float)n * 2.12194440e-4f;
  const uint32_t bits = (uint32_t)(n + 127) << 23;
  float power;
  memcpy(&power, &bits, sizeof power);
  const float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
  return power * (1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * tail))));
}
