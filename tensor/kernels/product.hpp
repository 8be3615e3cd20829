// Matrix products on register tiles.
#pragma once

#include <snug/tensor/kernels/lookahead.hpp>

namespace snug::SNUG_TARGET {

// 6 x 4 sums, 4 vectors of b and a broadcast take 29 of 32 registers; 6 x 2 take 15 of 16.
constexpr int product_rows = 6;
constexpr int product_vectors = registers / 8;

/// sums[r][v] += left(r) * right(v): the inner step of every product, in training and in inference.
/// `right` is called once for each v, in order.
template <int Rows, int Vectors, class Left, class Right, class MultiplyAdd>
inline void add_outer_product(Vec (&sums)[Rows][Vectors], const Left& left, const Right& right,
                              const MultiplyAdd& multiply_add) {
  Vec b[Vectors];
  SNUG_UNROLL for (int v = 0; v < Vectors; ++v) b[v] = in_register(right(v));
  SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
    const Vec a = broadcast(left(r));
    SNUG_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] = multiply_add(a, b[v], sums[r][v]);
  }
}

template <int Rows, int Vectors, class Left, class Right>
inline void add_outer_product(Vec (&sums)[Rows][Vectors], const Left& left, const Right& right) {
  add_outer_product(sums, left, right, [](Vec a, Vec b, Vec sum) { return fma(a, b, sum); });
}

/// A Rows x Vectors tile of c. `span(v)` reads and writes its vector v within a row.
template <int Rows, int Vectors, class Span>
inline void product_tile(const Product& p, int row, const Span& span) {
  Vec sums[Rows][Vectors];
  float* c = p.c + row * p.c_row;
  const Index a_row = p.a_row, a_step = p.a_step, b_row = p.b_row, c_row = p.c_row;
  SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
    SNUG_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] =
        p.accumulate ? span(v).read(c + r * c_row) : zero();
  }
  const float* a = p.a + row * a_row;
  const float* b = p.b;
  for (int k = p.depth; k > 0; --k, a += a_step, b += b_row) {
    add_outer_product(
        sums, [&](int r) { return a[r * a_row]; }, [&](int v) { return span(v).read(b); });
  }
  SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
    SNUG_UNROLL for (int v = 0; v < Vectors; ++v) span(v).write(c + r * c_row, sums[r][v]);
  }
}

/// Columns are the outer loop, so that a strip of b stays in the first-level cache for all rows.
inline void product(const Product& p, Lookahead& ahead) {
  const auto strip = [&]<int Vectors>(const auto& span) {
    for_each_tile<product_rows>(p.rows, [&]<int Rows>(int row) {
      ahead.advance(Rows * Vectors * p.depth);
      product_tile<Rows, Vectors>(p, row, span);
    });
  };
  const int whole = p.columns / lanes;
  for_each_tile<product_vectors>(whole, [&]<int Vectors>(int first) {
    strip.template operator()<Vectors>([first](int v) { return WholeVector{vectors(first + v)}; });
  });
  if (const int rest = p.columns % lanes) {
    strip.template operator()<1>([=](int) { return PartVector{vectors(whole), rest}; });
  }
}

inline void product(const Product& p) {
  Lookahead nothing;
  product(p, nothing);
}

template <int Rows, int Columns>
inline void dot_tile(const float* a, Index a_pitch, const float* b, Index b_pitch, int length, float* c,
                     Index c_row) {
  Vec sums[Rows][4];
  SNUG_UNROLL for (int r = 0; r < Rows; ++r) { SNUG_UNROLL for (int j = 0; j < 4; ++j) sums[r][j] = zero(); }
  for (int i = 0; i < length; ++i, a += lanes, b += lanes) {
    Vec left[Rows];
    SNUG_UNROLL for (int r = 0; r < Rows; ++r) left[r] = in_register(load(a + r * a_pitch));
    SNUG_UNROLL for (int j = 0; j < Columns; ++j) {
      const Vec right = in_register(load(b + j * b_pitch));
      SNUG_UNROLL for (int r = 0; r < Rows; ++r) sums[r][j] = fma(left[r], right, sums[r][j]);
    }
  }
  SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
    float part[4] = {};
    add_four_sums(Columns == 4 ? c + r * c_row : part, sums[r][0], sums[r][1], sums[r][2], sums[r][3]);
    if constexpr (Columns < 4) {
      SNUG_UNROLL for (int j = 0; j < Columns; ++j) c[r * c_row + j] += part[j];
    }
  }
}

inline void add_dot_products(Panel a, Panel b, int length, float* c, Index c_row, Lookahead& ahead) {
  // Three rows take all 16 registers, which the compiler manages for AVX2 but not for ARMv7 or SSE.
  constexpr int tile_rows = registers >= 32 ? 6 : lanes > 4 ? 3 : 2;
  for_each_tile<tile_rows>(a.rows, [&]<int Rows>(int i) {
    for_each_tile<4>(b.rows, [&]<int Columns>(int j) {
      ahead.advance(Rows * Columns * length);
      dot_tile<Rows, Columns>(a.data + i * a.pitch, a.pitch, b.data + j * b.pitch, b.pitch, length,
                              c + i * c_row + j, c_row);
    });
  });
}

inline void add_dot_products(Panel a, Panel b, int length, float* c, Index c_row) {
  Lookahead nothing;
  add_dot_products(a, b, length, c, c_row, nothing);
}

inline void product(const Convolution& layer, const Product& p, Lookahead& ahead) {
  layer.wider ? layer.wider->product(p) : product(p, ahead);
}

/// For y = W x over some of W's columns: dW += dy x^T, and then, if wanted, x is replaced by W^T dy.
inline void product_backward(const Convolution& layer, Panel dy, Panel x, int pixels, const float* weights,
                             float* weight_gradient, Index weight_row, bool wants_input, Lookahead& ahead) {
  if (layer.wider && pixels % 2 == 0) {
    layer.wider->add_dot_products(dy, x, pixels / 2, weight_gradient, weight_row);
  } else {
    add_dot_products(dy, x, pixels, weight_gradient, weight_row, ahead);
  }
  if (!wants_input) return;
  product(
      layer,
      {x.rows, pixels * lanes, dy.rows, weights, 1, weight_row, dy.data, dy.pitch, x.data, x.pitch, false},
      ahead);
}

}  // namespace snug::SNUG_TARGET
