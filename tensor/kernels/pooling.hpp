// One term of a sum of maps: pooled or not, scaled per sample, and added straight into the result.
// Pools are separable, so each output row pools down the window's rows and then across.
#pragma once

#include <snug/tensor/kernels/row_ring.hpp>

namespace snug::SNUG_TARGET {

/// Calls `body(count)`, with the usual three taps as a constant so that loops over them unroll.
template <class Body>
inline void with_taps(int count, const Body& body) {
  struct Three {
    constexpr operator int() const { return 3; }  // NOLINT(google-explicit-constructor)
  };
  if (count == 3) return body(Three{});
  body(count);
}

template <Pooling Kind, class Tap>
inline Vec pooled(int taps, const Tap& tap) {
  Vec result = load(tap(0));
  for (int t = 1; t < taps; ++t)
    result = Kind == Pooling::max ? max(result, load(tap(t))) : result + load(tap(t));
  return result;
}

/// Adds `gradient` at `tap(t) + to_gradient`: for every tap of a sum, or the first largest of a maximum.
template <Pooling Kind, class Tap>
inline void route(int taps, const Tap& tap, Index to_gradient, Vec gradient) {
  const Vec largest = Kind == Pooling::max ? pooled<Kind>(taps, tap) : zero();
  for (int t = 0; t < taps; ++t) {
    Vec share = gradient;
    if constexpr (Kind == Pooling::max) {
      share = if_less(load(tap(t)), largest, zero(), gradient);
      gradient = gradient - share;
    }
    store(tap(t) + to_gradient, load(tap(t) + to_gradient) + share);
  }
}

template <Pooling Kind>
constexpr float pool_padding = Kind == Pooling::max ? -__builtin_inff() : 0;

/// An average leaves the padding out of its count.
inline int taps_inside(const Axis& x, int out) {
  const int first = out * x.stride - x.pad;
  return min(x.in, first + x.size) - max(0, first);
}

/// Calls `body(at, taps, tap)` for each vector at offsets [begin, end) of the window's rows.
template <class Body>
inline void for_each_column(const WindowRows& window, Index begin, Index end, Body body) {
  with_taps(window.count, [&](auto taps) {
    float* rows[max_window];  // a private copy, which vector stores cannot be thought to change
    for (int t = 0; t < taps; ++t) rows[t] = window.row[t];
    for (Index at = begin; at < end; at += lanes) body(at, taps, [&](int t) { return rows[t] + at; });
  });
}

inline Vec sample_factors(const Term& term, Group group) {
  return term.factors ? load(term.factors + vectors(group.index)) : broadcast(1);
}

template <Pooling Kind>
class Pool {
 public:
  Pool(const Term& term, Group group, Sweep sweep)
      : g_(term.geometry),
        group_(group),
        factors_(sample_factors(term, group)),
        width_(vectors(RowRing::padded_width(g_.columns))),
        line_(scratch(3 * width_ + RowRing::floats(g_) + vectors(g_.rows.out) * g_.columns.out)),
        shares_(line_ + 2 * width_),
        ring_(g_, sweep, pool_padding<Kind>, shares_ + width_) {
    fill(line_, width_ / lanes, broadcast(pool_padding<Kind>));
    const Axis& x = g_.columns;
    for (int column = 0; Kind == Pooling::average && column < x.out; ++column) {
      shares_[column] = 1 / static_cast<float>(taps_inside(x, column));
    }
  }

  void forward(const Channel& input, float* plane, bool accumulate) {
    ring_.sweep(input, input, group_, {0, g_.rows.out}, [&](int y, const WindowRows& window) {
      pool_down(window);
      float* out = plane + vectors(y) * g_.columns.out;
      for_each_output(window, [=](int column, int taps, auto tap, Vec factor) {
        float* to = out + vectors(column);
        store(to, fma(pooled<Kind>(taps, tap), factor, accumulate ? load(to) : zero()));
      });
    });
  }

  void backward(const Channel& input, const Upstream& upstream) {
    const float* plane = upstream_plane(upstream, g_, group_, shares_ + width_ + RowRing::floats(g_));
    ring_.sweep(input, input, group_, {0, g_.rows.out}, [&](int y, const WindowRows& window) {
      if constexpr (Kind == Pooling::max) pool_down(window);
      fill(line_ + width_, width_ / lanes, zero());
      const float* gradient = plane + vectors(y) * g_.columns.out;
      for_each_output(window, [=, width = width_](int column, int taps, auto tap, Vec factor) {
        route<Kind>(taps, tap, width, load(gradient + vectors(column)) * factor);
      });
      for_each_input(window, [from = line_ + width_, to = window.gradient](Index at, int taps, auto tap) {
        route<Kind>(taps, tap, to, load(from + at));
      });
    });
  }

 private:
  void pool_down(const WindowRows& window) const {
    for_each_input(
        window, [line = line_](Index at, int taps, auto tap) { store(line + at, pooled<Kind>(taps, tap)); });
  }

  template <class Body>
  void for_each_input(const WindowRows& window, Body body) const {
    for_each_column(window, vectors(g_.columns.pad), vectors(g_.columns.pad + g_.columns.in), body);
  }

  template <class Body>
  void for_each_output(const WindowRows& window, Body body) const {
    const Vec factor =
        Kind == Pooling::max ? factors_ : factors_ * broadcast(1 / static_cast<float>(window.count));
    with_taps(g_.columns.size, [&, x = g_.columns, line = line_, shares = shares_](auto taps) {
      for (int column = 0; column < x.out; ++column) {
        const auto tap = [=](int t) { return line + vectors(column * x.stride + t); };
        body(column, taps, tap, Kind == Pooling::max ? factor : factor * broadcast(shares[column]));
      }
    });
  }

  Geometry g_;
  Group group_;
  Vec factors_;
  Index width_;
  float* line_;    // the window's rows pooled into one, then that row's gradient
  float* shares_;  // per output column
  RowRing ring_;
};

inline void add_term(const Term& term, const Channel& input, Group group, float* plane, bool accumulate) {
  assert(is_valid(term.geometry) && is_valid(group) && input.values);
  if (term.pooling == Pooling::max) {
    return Pool<Pooling::max>(term, group, Sweep::forward).forward(input, plane, accumulate);
  }
  if (term.pooling == Pooling::average) {
    return Pool<Pooling::average>(term, group, Sweep::forward).forward(input, plane, accumulate);
  }
  const Index start = input_start(term.geometry, group);
  const Index floats = vectors(term.geometry.rows.in) * term.geometry.columns.in;
  with_reader(input, [=, factors = sample_factors(term, group)](auto read) {
    for (Index at = 0; at < floats; at += lanes) {
      store(plane + at, fma(read(start + at), factors, accumulate ? load(plane + at) : zero()));
    }
  });
}

inline void add_term_backward(const Term& term, const Channel& input, Group group, const Upstream& upstream) {
  assert(is_valid(term.geometry) && is_valid(group) && input.gradient && upstream.gradient);
  if (term.pooling == Pooling::max)
    return Pool<Pooling::max>(term, group, Sweep::backward).backward(input, upstream);
  if (term.pooling == Pooling::average) {
    return Pool<Pooling::average>(term, group, Sweep::backward_without_values).backward(input, upstream);
  }
  const Index start = input_start(term.geometry, group);
  const Index floats = vectors(term.geometry.rows.in) * term.geometry.columns.in;
  const float* gradient = upstream_plane(upstream, term.geometry, group, scratch(floats));
  with_gradient_writer(input, [=, factors = sample_factors(term, group)](auto write) {
    for (Index at = 0; at < floats; at += lanes) write(start + at, load(gradient + at) * factors);
  });
}

}  // namespace snug::SNUG_TARGET
