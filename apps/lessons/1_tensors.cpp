// Tensors and strides: docs/lessons/1-tensors.md
#include <snug/apps/lessons/lesson.hpp>

using namespace snug;

void show(const char* name, const Tensor& matrix) {
  std::cout << name << ": shape " << matrix.shape() << ", strides " << matrix.strides()[0] << " and "
            << matrix.strides()[1] << '\n';
  for (int row = 0; row < matrix.size(0); ++row) {
    for (int column = 0; column < matrix.size(1); ++column) std::cout << "  " << matrix.at({row, column});
    std::cout << '\n';
  }
}

int main() {
  const Tensor a({2, 3}, {1, 2, 3, 4, 5, 6});
  show("a", a);
  claim(&a.at({1, 2}) == a.data() + 1 * a.strides()[0] + 2 * a.strides()[1],
        "An index times its stride is an offset.");

  show("a.transpose()", a.transpose());
  claim(a.transpose().data() == a.data() && !a.transpose().is_contiguous(),
        "Transposing swaps the strides and moves nothing.");

  a.narrow(1, 1, 2).assign(Tensor::zeros({}));
  show("a, after zeros went into a.narrow(1, 1, 2)", a);
  claim(nearly_equal(a, Tensor({2, 3}, {1, 0, 0, 4, 0, 0})), "A view writes to the memory that it sees.");

  const Tensor row({3}, {10, 20, 30}), repeated = row.broadcast_to({2, 3});
  show("a row, broadcast", repeated);
  show("a + row", a + row);
  claim(repeated.strides()[0] == 0, "Broadcasting is a stride of zero.");
  claim(nearly_equal(sum_to(repeated, {3}), row * 2), "sum_to adds up what broadcasting repeats.");
}
