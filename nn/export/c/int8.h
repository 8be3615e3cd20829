/* int8 arithmetic by the rules of TFLite Micro. Bytes are read four at a time and widened to two pairs of
 * 16-bit numbers, which Cortex-M's DSP instructions multiply a pair at a time. */

#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_SIMD32) && defined(__GNUC__) && \
    !defined(__ARM_BIG_ENDIAN)
#include <arm_acle.h>

typedef int32_t quad;
typedef int32_t pair;

INLINE pair both(int x) { return (pair)(((uint32_t)x & 0xFFFFu) * 0x10001u); }
INLINE pair even(quad q) { return __sxtb16(q); }
INLINE pair even_plus(quad q, pair offset) { return __sxtab16(offset, q); }
/* The intrinsics cannot ask for the rotation that these instructions have for free. */
INLINE pair odd(quad q) {
  __asm__("sxtb16 %0, %0, ror #8" : "+r"(q));
  return q;
}
INLINE pair odd_plus(quad q, pair offset) {
  __asm__("sxtab16 %0, %1, %0, ror #8" : "+r"(q) : "r"(offset));
  return q;
}
INLINE pair not_negative(pair p) { return (pair)__usat16(p, 15); }
INLINE wide add_both(pair a, pair b, wide sum) { return __smlad(a, b, sum); }
INLINE wide add_low(pair a, pair b, wide sum) { return __smlabb(a, b, sum); }
INLINE wide add_high(pair a, pair b, wide sum) { return __smlatt(a, b, sum); }
/* One instruction, where the compiler would take three. */
#define NEXT_TWO(from, a, b) \
  __asm__ volatile("ldrd %1, %2, [%0], #8" : "+r"(from), "=&r"(a), "=&r"(b) : : "memory")
#define WORD_ALIGNED __attribute__((aligned(4)))
#else
typedef struct {
  int8_t byte[4];
} quad;
typedef struct {
  int16_t low, high;
} pair;

INLINE pair pair_of(int low, int high) {
  const pair p = {(int16_t)low, (int16_t)high};
  return p;
}
INLINE pair both(int x) { return pair_of(x, x); }
INLINE pair even(quad q) { return pair_of(q.byte[0], q.byte[2]); }
INLINE pair odd(quad q) { return pair_of(q.byte[1], q.byte[3]); }
INLINE pair even_plus(quad q, pair offset) {
  return pair_of(q.byte[0] + offset.low, q.byte[2] + offset.high);
}
INLINE pair odd_plus(quad q, pair offset) { return pair_of(q.byte[1] + offset.low, q.byte[3] + offset.high); }
INLINE pair not_negative(pair p) { return pair_of(p.low < 0 ? 0 : p.low, p.high < 0 ? 0 : p.high); }
INLINE wide add_low(pair a, pair b, wide sum) { return sum + a.low * b.low; }
INLINE wide add_high(pair a, pair b, wide sum) { return sum + a.high * b.high; }
INLINE wide add_both(pair a, pair b, wide sum) { return add_low(a, b, add_high(a, b, sum)); }
#define NEXT_TWO(from, a, b) \
  (memcpy(&(a), from, 4), memcpy(&(b), (const char*)(from) + 4, 4), (from) += 8 / sizeof *(from))
#define WORD_ALIGNED
#endif

/* A run of bytes is read in whole quads, so the arena ends with some slack. Weights of zero meet what is too
 * much. */
INLINE quad quad_at(const int8_t* bytes) {
  quad q;
  memcpy(&q, bytes, sizeof q);
  return q;
}

/* Rounds twice: halves up in the product, then away from zero in the shift. */
INLINE wide requantise(wide x, multiplier m) {
  if (m.shift >= 0) return (wide)(((int64_t)(wide)((uint32_t)x << m.shift) * m.value + (1 << 30)) >> 31);
  x = (wide)(((int64_t)(x + x) * m.value + 0x80000000) >> 32);
  return (((x + (x >> 31)) >> (-m.shift - 1)) + 1) >> 1;
}

INLINE value within(wide x, wide floor) { return (value)(x < floor ? floor : x > 127 ? 127 : x); }
INLINE wide floor_of(const view* v) { return v->rectified ? v->zero : -128; }
/* A ReLU at the end of a step waits for the residual, if there is one. */
INLINE wide result_floor(const step* s) { return s->residual.data ? -128 : floor_of(&s->output); }

INLINE value mean_in_pool(wide sum, int count) {
  return (value)((sum > 0 ? sum + count / 2 : sum - count / 2) / count);
}
INLINE value mean_of_map(const step* s, wide sum, int count) {
  return within(requantise(sum - count * s->input.zero, s->scale) + s->result_zero, result_floor(s));
}
INLINE value copied(const step* s, value x) {
  (void)s;
  return x;
}

APART void finish(const step* s, int pixel) {
  value *const first = s->output.data + pixel * s->output.pitch, *const end = first + s->outputs;
  if (s->residual.data) {
    const value* other = s->residual.data + pixel * s->residual.pitch;
    const wide own_zero = s->result_zero, other_zero = s->residual.zero, zero = s->output.zero;
    const wide other_floor = floor_of(&s->residual), floor = floor_of(&s->output);
    const multiplier own_scale = s->own, other_scale = s->other, total_scale = s->total;
    for (value* out = first; out != end; ++out, ++other) {
      const wide a = requantise((*out - own_zero) * (1 << 20), own_scale);
      const wide b =
          requantise(((*other < other_floor ? other_floor : *other) - other_zero) * (1 << 20), other_scale);
      *out = within(requantise(a + b, total_scale) + zero, floor);
    }
  }
  if (s->activate) {
    const int8_t* table = s->activate + 128;
    for (value* out = first; out != end; ++out) *out = table[*out];
  }
}

/* One element of a product of two maps. */
INLINE value product_of(const step* s, value a, value b, wide floor) {
  const value y =
      within(requantise((a - s->input.zero) * (b - s->residual.zero), s->scale) + s->result_zero, floor);
  return s->activate ? s->activate[y + 128] : y;
}

/* A product's inputs for two pixels: [quad][even, odd][pixel], less their zero point. */
typedef pair* column;

INLINE column column_of(const step* s, int slot) { return (pair*)s->scratch + slot; }
INLINE value* behind_columns(const step* s, int depth) { return (value*)s->scratch + 4 * depth; }

APART column append(column to, const value* from, int count, int zero, int rectified) {
  const pair offset = both(-zero);
  const value* const end = from + count;
  if (rectified) {
    for (; from < end; from += 4, to += 4) {
      const quad q = quad_at(from);
      to[0] = not_negative(even_plus(q, offset));
      to[2] = not_negative(odd_plus(q, offset));
    }
  }
  for (; from < end; from += 4, to += 4) {
    const quad q = quad_at(from);
    to[0] = even_plus(q, offset);
    to[2] = odd_plus(q, offset);
  }
  return to;
}

INLINE int middle_zero(const step* s) { return s->middle_zero; }

/* Two outputs of two pixels. The weights are [quad][output][4], and there is at least one quad. */
APART void four_sums(const int8_t* weights, const pair* in, const pair* end, wide* sums) {
  wide a = sums[0], b = sums[1], c = a, d = b;
  do {
    quad first, second;
    pair x, y;
    NEXT_TWO(weights, first, second);
    NEXT_TWO(in, x, y);
    pair w = even(first);
    a = add_both(x, w, a), c = add_both(y, w, c);
    w = even(second);
    b = add_both(x, w, b), d = add_both(y, w, d);
    NEXT_TWO(in, x, y);
    w = odd(first);
    a = add_both(x, w, a), c = add_both(y, w, c);
    w = odd(second);
    b = add_both(x, w, b), d = add_both(y, w, d);
  } while (in != end);
  sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
}

/* Writes `pixels`, 1 or 2, from the columns. `depth` is in whole quads. */
APART void multiply(const step* s, int depth, int pixel, int pixels) {
  const int8_t* weights = s->weights;
  const channel* own = s->channels;
  const pair* const in = column_of(s, 0);
  const wide zero = s->result_zero, floor = result_floor(s);
  const int next = pixels == 2 ? s->output.pitch : 0; /* a lone pixel writes over its idle twin */
  value* out = s->output.data + pixel * s->output.pitch;
  for (int left = s->outputs; left > 0; left -= 2, own += 2, out += 2, weights += 2 * depth) {
    wide sums[4];
    sums[0] = own[0].bias, sums[1] = own[1].bias;
    four_sums(weights, in, in + depth, sums);
    multiplier scale = own[0].scale;
    out[next] = within(requantise(sums[2], scale) + zero, floor);
    out[0] = within(requantise(sums[0], scale) + zero, floor);
    if (left == 1) break;
    scale = own[1].scale;
    out[next + 1] = within(requantise(sums[3], scale) + zero, floor);
    out[1] = within(requantise(sums[1], scale) + zero, floor);
  }
}

/* Adds one row of a window, four channels wide. */
INLINE void add_taps(const step* s, const value* in, const value* weights, int count, wide* sums) {
  const pair offset = both(-s->input.zero);
  const int stride = s->columns.dilation * s->input.pitch, rectified = s->input.rectified;
  for (; count > 0; --count, in += stride, weights += 4) {
    const quad q = quad_at(in), w = quad_at(weights);
    pair x = even_plus(q, offset), y = odd_plus(q, offset);
    if (rectified) x = not_negative(x), y = not_negative(y);
    const pair u = even(w), v = odd(w);
    sums[0] = add_low(x, u, sums[0]), sums[2] = add_high(x, u, sums[2]);
    sums[1] = add_low(y, v, sums[1]), sums[3] = add_high(y, v, sums[3]);
  }
}

INLINE value depthwise_result(const step* s, const channel* own, wide sum) {
  sum = requantise(sum + own->bias, own->scale);
  return s->weights ? within(sum + s->middle_zero, -128) : within(sum + s->result_zero, result_floor(s));
}
