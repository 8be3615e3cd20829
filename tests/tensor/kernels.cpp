// The kernels on flat arrays, against plain loops. Those on feature maps are in autograd/feature_maps.cpp.
#include <cmath>

#include <snug/tensor/enumeration.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/matmul.hpp>

#include "reference.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

constexpr std::array lengths{1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 64, 70};

Tensor plain_product(const Tensor& a, const Tensor& b) {
  Tensor c = Tensor::zeros({a.size(0), b.size(1)});
  const Tensor left = a.clone(), right = b.transpose().clone();
  for (int i = 0; i < c.size(0); ++i) {
    for (int j = 0; j < c.size(1); ++j) {
      const float *row = &left.at({i, 0}), *column = &right.at({j, 0});
      double total = 0;
      for (int k = 0; k < a.size(1); ++k) total += static_cast<double>(row[k]) * column[k];
      c.at({i, j}) = static_cast<float>(total);
    }
  }
  return c;
}

/// Room for `count` floats, followed by some that no kernel may touch.
class Guarded {
 public:
  explicit Guarded(int count) : all_(Tensor::full({count + 16}, 777)), count_(count) {}
  float* data() const { return all_.data(); }
  Tensor checked() const {
    CHECK(to_vector(all_.narrow(0, count_, 16)) == std::vector<float>(16, 777));
    return all_.narrow(0, 0, count_);
  }

 private:
  Tensor all_;
  int count_;
};

}  // namespace

TEST_CASE("matmul, around the tile sizes and with either operand transposed") {
  on_every_isa([] {
    Random random(1);
    for (const int rows : {1, 5, 6, 7, 13}) {
      for (const int columns : lengths) {
        const int depth = random.between(1, 20);
        const auto matrix = [&](int m, int n) {
          return random.chance(0.5F) ? random_variable({m, n}, random).value()
                                     : random_variable({n, m}, random).value().transpose();
        };
        const Tensor a = matrix(rows, depth), b = matrix(depth, columns);
        CHECK(relative_error(matmul(a, b), plain_product(a, b)) < 1e-5);
      }
    }
  });
}

TEST_CASE("large products, in blocks") {
  const Tensor a = Tensor::uniform({270, 60}, 1, Random(1)), b = Tensor::uniform({60, 257}, 1, Random(2));
  const Tensor expected = plain_product(a, b);
  CHECK(relative_error(matmul(a, b), expected) < 1e-5);
  CHECK(relative_error(matmul(b.transpose(), a.transpose()), expected.transpose()) < 1e-5);
  const Tensor repeated = b.narrow(0, 0, 1).broadcast_to(b.shape());
  CHECK(relative_error(matmul(a, repeated), plain_product(a, repeated)) < 1e-5);
}

TEST_CASE("activations and their derivatives") {
  on_every_isa([] {
    for (const auto kind : all_values<Activation>()) {
      for (const int n : lengths) {
        const float bound = n == 70 ? 200 : n == 64 ? 1e-3F : 8;
        const Tensor x = Tensor::uniform({n}, bound, Random(n)), g = Tensor::uniform({n}, 1, Random(n + 1));
        const Guarded y(n), dx(n);
        isa().activate(kind, x.data(), n, y.data());
        isa().activate_backward(kind, x.data(), g.data(), n, dx.data());
        Reference reference;
        const Array in = reference.input(x), out = reference.activate(in, kind);
        reference.backward(out, g);
        CHECK(relative_error(y.checked(), reference.values(out)) < 1e-6);
        CHECK(relative_error(dx.checked(), reference.gradient(in), 1) < 1e-5);
      }
    }
  });
}

TEST_CASE("softmax cross-entropy, with logits that would overflow") {
  on_every_isa([] {
    for (const int n : lengths) {
      const Tensor logits = Tensor::uniform({n}, 3, Random(n));
      for (float& logit : logits.values()) logit += n % 2 == 0 ? 500 : -500;
      double total = 0, loss = 0;
      for (const float logit : logits.values()) total += std::exp(static_cast<double>(logit));
      std::vector<float> expected;
      for (int i = 0; i < n; ++i) {
        const double target = 0.1 / n + (i == n / 2 ? 0.9 : 0), log_p = logits.at({i}) - std::log(total);
        loss -= target * log_p;
        expected.push_back(static_cast<float>(std::exp(log_p) - target));
      }
      const Guarded gradient(n);
      CHECK(isa().cross_entropy(logits.data(), n, n / 2, 0.1F, 1, gradient.data()) == doctest::Approx(loss));
      CHECK(relative_error(gradient.checked(), Tensor({n}, expected), 1) < 1e-6);
    }
  });
}

TEST_CASE("the optimisers' updates") {
  on_every_isa([] {
    const kernels::Update u{0.1F, 0.01F, 0.5F, 0.9F, 0.99F, 2, 1e-8F, 0.9F, 0.05F};
    for (const int n : lengths) {
      const Tensor w = Tensor::uniform({n}, 1, Random(1)), g = Tensor::uniform({n}, 1, Random(2));
      const Tensor by_momentum = w.clone(), by_nesterov = w.clone(), by_adam = w.clone();
      const auto memory = [&] { return Tensor::full({n}, 0.3F); };
      isa().sgd(u, false, n, g.data(), by_momentum.data(), memory().data());
      isa().sgd(u, true, n, g.data(), by_nesterov.data(), memory().data());
      isa().adam(u, n, g.data(), by_adam.data(), memory().data(), memory().data());
      double squares = 0;
      for (int i = 0; i < n; ++i) {
        const double weight = w.at({i}), d = 0.5 * g.at({i}) + 0.01 * weight, velocity = 0.9 * 0.3 + d;
        CHECK(by_momentum.at({i}) == doctest::Approx(weight - 0.1 * velocity));
        CHECK(by_nesterov.at({i}) == doctest::Approx(weight - 0.1 * (d + 0.9 * velocity)));
        CHECK(by_adam.at({i}) == doctest::Approx(0.9 * weight - (0.1 * (0.27 + 0.1 * d) + 0.05 * d) /
                                                                    std::sqrt(2 * (0.297 + 0.01 * d * d))));
        squares += g.at({i}) * g.at({i});
      }
      CHECK(isa().sum_of_squares(g.data(), n) == doctest::Approx(squares));
    }
  });
}

TEST_CASE("an unknown instruction set is refused by name") {
  CHECK_HAS(error_of([] { use_isa("mmx"); }), "not 'mmx'");
}

}  // namespace snug::test
