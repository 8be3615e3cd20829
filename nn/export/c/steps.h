/* The kinds of step, for either arithmetic. */

/* The inputs in a column, for `count` neighbours. */
INLINE int padded(int count) { return MODEL_INT8 ? whole_quads(count) : count; }

/* im2col and GEMM, two output pixels at a time: `gather` fills a column for each, and `multiply` takes both.
 */
APART void for_each_pair(const step* s, int depth, void (*gather)(const step*, int, int, column)) {
  const int count = s->rows.out * s->columns.out;
  for (int pixel = 0, y = 0, x = 0; pixel < count; ++pixel) {
    gather(s, y, x, column_of(s, pixel & 1));
    if (++x == s->columns.out) x = 0, ++y;
    if (!(pixel & 1) && pixel + 1 < count) continue;
    multiply(s, depth, pixel & ~1, (pixel & 1) + 1);
    for (int done = pixel & ~1; (s->residual.data || s->activate) && done <= pixel; ++done) finish(s, done);
  }
}

APART void gather_pixel(const step* s, int y, int x, column to) {
  append(to, s->input.data + (y * s->columns.in + x) * s->input.pitch, s->inputs, s->input.zero,
         s->input.rectified);
}

APART void pointwise_step(const step* s) { for_each_pair(s, padded(s->inputs), gather_pixel); }

/* Each row of the window is one run. It is read where it lies unless it has gaps or padding. */
APART void gather_window(const step* s, int y, int x, column to) {
  const taps down = taps_inside(&s->rows, y), across = taps_inside(&s->columns, x);
  const int channels = s->inputs, size = s->columns.size, run = size * channels;
  const int whole = across.first == 0 && across.end == size &&
                    (size == 1 || s->columns.dilation * s->input.pitch == channels);
  value* const line = behind_columns(s, s->rows.size * padded(run));
  for (int row = 0; row < s->rows.size; ++row) {
    const int inside = row >= down.first && row < down.end;
    for (int tap = 0; !(inside && whole) && tap < size; ++tap) {
      value* part = line + tap * channels;
      if (inside && tap >= across.first && tap < across.end) {
        const value* from = under(s, y, x, row, tap);
        for (int c = 0; c < channels; ++c) part[c] = from[c];
      } else {
        volatile value* padding =
            part; /* or the compiler would call memset, whose size and speed are unknown */
        for (int c = 0; c < channels; ++c) padding[c] = (value)s->input.zero;
      }
    }
    to = append(to, inside && whole ? under(s, y, x, row, 0) : line, run, s->input.zero, s->input.rectified);
  }
}

APART void dense_step(const step* s) {
  for_each_pair(s, s->rows.size * padded(s->columns.size * s->inputs), gather_window);
}

APART void depthwise_pixel(const step* s, int y, int x, value* out) {
  const taps down = taps_inside(&s->rows, y), across = taps_inside(&s->columns, x);
  const int size = s->columns.size, line = s->rows.dilation * s->columns.in * s->input.pitch;
  const value* corner = under(s, y, x, down.first, across.first);
  const value* weights = s->depthwise + 4 * (down.first * size + across.first);
  for (int c = 0; c < s->inputs; c += 4, weights += 4 * size * s->rows.size) {
    wide sums[4] = {0, 0, 0, 0};
    for (int row = 0; row < down.end - down.first; ++row)
      add_taps(s, corner + c + row * line, weights + 4 * size * row, across.end - across.first, sums);
    const wide totals[4] = {sums[0], sums[1], sums[2], sums[3]}; /* so that the sums can stay in registers */
    for (int i = 0; i < 4 && c + i < s->inputs; ++i)
      out[c + i] = depthwise_result(s, s->depthwise_channels + c + i, totals[i]);
  }
}

APART void gather_depthwise(const step* s, int y, int x, column to) {
  value* const middle = behind_columns(s, padded(s->inputs));
  depthwise_pixel(s, y, x, middle);
  append(to, middle, s->inputs, middle_zero(s), 0);
}

APART void separable_step(const step* s) { for_each_pair(s, padded(s->inputs), gather_depthwise); }

APART void for_each_pixel(const step* s, void (*compute)(const step*, int, int, value*)) {
  for (int y = 0, pixel = 0; y < s->rows.out; ++y) {
    for (int x = 0; x < s->columns.out; ++x, ++pixel) {
      compute(s, y, x, s->output.data + pixel * s->output.pitch);
      finish(s, pixel);
    }
  }
}

APART void depthwise_step(const step* s) { for_each_pixel(s, depthwise_pixel); }

INLINE void pool_pixel(const step* s, int y, int x, value* out, int averages) {
  const taps down = taps_inside(&s->rows, y), across = taps_inside(&s->columns, x);
  const int height = down.end - down.first, width = across.end - across.first, pitch = s->input.pitch;
  const value* corner = under(s, y, x, down.first, across.first);
  const wide floor = floor_of(&s->input), last_floor = result_floor(s);
  for (int c = 0; c < s->inputs; ++c) {
    wide result = averages ? 0 : floor;
    for (int row = 0; row < height; ++row) {
      const value* in = corner + c + row * s->columns.in * pitch;
      for (int i = 0; i < width; ++i, in += pitch)
        result = averages ? result + (*in < floor ? floor : *in) : *in < result ? result : *in;
    }
    out[c] = within(averages ? mean_in_pool(result, height * width) : result, last_floor);
  }
}

APART void max_pixel(const step* s, int y, int x, value* out) { pool_pixel(s, y, x, out, 0); }
APART void average_pixel(const step* s, int y, int x, value* out) { pool_pixel(s, y, x, out, 1); }
APART void max_pool_step(const step* s) { for_each_pixel(s, max_pixel); }
APART void average_pool_step(const step* s) { for_each_pixel(s, average_pixel); }

APART void copy_pixel(const step* s, int y, int x, value* out) {
  const value* in = under(s, y, x, 0, 0);
  const wide floor = floor_of(&s->input), last_floor = result_floor(s);
  for (int c = 0; c < s->inputs; ++c) out[c] = within(copied(s, within(in[c], floor)), last_floor);
}

APART void copy_step(const step* s) { for_each_pixel(s, copy_pixel); }

/* The product of two maps, element by element. With a pitch of 0, the second one's only pixel is broadcast.
 */
APART void multiply_step(const step* s) {
  const wide floor = floor_of(&s->input), other_floor = floor_of(&s->residual),
             last_floor = floor_of(&s->output);
  for (int pixel = 0; pixel < s->rows.out * s->columns.out; ++pixel) {
    const value *in = s->input.data + pixel * s->input.pitch,
                *other = s->residual.data + pixel * s->residual.pitch;
    value* out = s->output.data + pixel * s->output.pitch;
    for (int c = 0; c < s->outputs; ++c)
      out[c] = product_of(s, within(in[c], floor), within(other[c], other_floor), last_floor);
  }
}

APART void global_average_step(const step* s) {
  const int count = s->rows.in * s->columns.in, pitch = s->input.pitch;
  const wide floor = floor_of(&s->input);
  for (int c = 0; c < s->inputs; ++c) {
    const value* in = s->input.data + c;
    wide sum = 0;
    for (int i = 0; i < count; ++i, in += pitch) sum += *in < floor ? floor : *in;
    s->output.data[c] = mean_of_map(s, sum, count);
  }
  finish(s, 0);
}
