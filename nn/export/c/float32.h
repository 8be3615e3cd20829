/* float32 arithmetic. */

#include <float.h>

INLINE value within(wide x, wide floor) { return x < floor ? floor : x; }
INLINE wide floor_of(const view* v) { return v->rectified ? 0.0f : -FLT_MAX; }
/* A ReLU at the end of a step waits for the residual, if there is one. */
INLINE wide result_floor(const step* s) { return s->residual.data ? -FLT_MAX : floor_of(&s->output); }

INLINE value mean_in_pool(wide sum, int count) { return sum / (float)count; }
INLINE value mean_of_map(const step* s, wide sum, int count) {
  return within(sum / (float)count, result_floor(s));
}
INLINE value copied(const step* s, value x) { return s->factor * x; }

APART void finish(const step* s, int pixel) {
  value *const first = s->output.data + pixel * s->output.pitch, *const end = first + s->outputs;
  if (s->residual.data) {
    const value* other = s->residual.data + pixel * s->residual.pitch;
    const wide other_floor = floor_of(&s->residual), floor = floor_of(&s->output);
    for (value* out = first; out != end; ++out, ++other)
      *out = within(*out + within(*other, other_floor), floor);
  }
  if (s->activate) {
    for (value* out = first; out != end; ++out) *out = s->activate(*out);
  }
}

/* A product's inputs for two pixels: [input][pixel]. */
typedef float* column;

INLINE column column_of(const step* s, int slot) { return (float*)s->scratch + slot; }
INLINE value* behind_columns(const step* s, int depth) { return (value*)s->scratch + 2 * depth; }

APART column append(column to, const value* from, int count, int zero, int rectified) {
  const wide floor = rectified ? (float)zero : -FLT_MAX;
  for (int i = 0; i < count; ++i, to += 2) *to = within(from[i], floor);
  return to;
}

INLINE int middle_zero(const step* s) {
  (void)s;
  return 0;
}

/* Writes `pixels`, 1 or 2, from the columns. The weights are [outputs / 4][input][4]. */
APART void multiply(const step* s, int depth, int pixel, int pixels) {
  const float *w = s->weights, *const end = column_of(s, 0) + 2 * depth;
  const wide floor = result_floor(s);
  value* out = s->output.data + pixel * s->output.pitch;
  for (int first = 0; first < s->outputs; first += 4) {
    const float *in = column_of(s, 0), *bias = s->channels + first;
    float a = bias[0], b = bias[1], c = bias[2], d = bias[3], e = a, f = b, g = c, h = d;
    for (; pixels == 2 && in != end; in += 2, w += 4) {
      a += in[0] * w[0], b += in[0] * w[1], c += in[0] * w[2], d += in[0] * w[3];
      e += in[1] * w[0], f += in[1] * w[1], g += in[1] * w[2], h += in[1] * w[3];
    }
    for (; in != end; in += 2, w += 4)
      a += in[0] * w[0], b += in[0] * w[1], c += in[0] * w[2], d += in[0] * w[3];
    const float sums[2][4] = {{a, b, c, d}, {e, f, g, h}};
    for (int p = 0; p < pixels; ++p) {
      for (int i = 0; i < 4 && first + i < s->outputs; ++i)
        out[p * s->output.pitch + first + i] = within(sums[p][i], floor);
    }
  }
}

/* Adds one row of a window, four channels wide. Past the last channel it reads what is never used. */
INLINE void add_taps(const step* s, const value* in, const value* weights, int count, wide* sums) {
  const int stride = s->columns.dilation * s->input.pitch;
  const wide floor = floor_of(&s->input);
  for (; count > 0; --count, in += stride, weights += 4) {
    sums[0] += within(in[0], floor) * weights[0], sums[1] += within(in[1], floor) * weights[1];
    sums[2] += within(in[2], floor) * weights[2], sums[3] += within(in[3], floor) * weights[3];
  }
}

INLINE value depthwise_result(const step* s, const channel* bias, wide sum) {
  return s->weights ? sum + *bias : within(sum + *bias, result_floor(s));
}

/* One element of a product of two maps. */
INLINE value product_of(const step* s, value a, value b, wide floor) {
  const value y = within(a * b, floor);
  return s->activate ? s->activate(y) : y;
}

/* An embedding, read from the decoder's weights, to which it is tied. It has no int8 form. */
APART void lookup_step(const step* s) {
  const int word = (int)s->input.data[0];
  const float* from = s->weights + (ptrdiff_t)(word - word % 4) * s->outputs + word % 4;
  for (int c = 0; c < s->outputs; ++c) s->output.data[c] = from[4 * c];
}
