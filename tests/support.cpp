#include <cmath>
#include <cstdlib>

#include <snug/autograd/arithmetic.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/isa.hpp>

#include "support.hpp"

namespace snug::test {

bool emulated() { return std::getenv("SNUG_EMULATED") != nullptr; }

void on_every_isa(const std::function<void()>& body) {
  for (const std::string& name : supported_isas()) {
    CAPTURE(name);
    use_isa(name);
    body();
  }
  use_isa("");
}

Variable random_variable(const Shape& shape, Random& random, float bound) {
  return Variable::trainable(Tensor::uniform(shape, bound, Random(random.bits())));
}

std::vector<float> to_vector(const Tensor& tensor) {
  const Tensor copy = tensor.clone();
  return {copy.values().begin(), copy.values().end()};
}

double relative_error(const Tensor& actual, const Tensor& expected, double min_scale) {
  if (!actual || actual.shape() != expected.shape()) return INFINITY;
  double worst = 0, scale = min_scale;
  for_each_element(
      [&](float a, float e) {
        worst = std::isnan(a - e) ? INFINITY : std::max<double>(worst, std::abs(a - e));
        scale = std::max<double>(scale, std::abs(e));
      },
      actual, expected);
  return worst / scale;
}

void check_gradients(const std::function<Variable()>& function, const std::vector<Variable>& inputs,
                     float step, double tolerance) {
  for (const Variable& input : inputs) input.clear_gradient();
  const Variable output = function();
  const Tensor weighting = Tensor::uniform(output.shape(), 1, Random(99));
  sum(output * Variable(weighting)).backward();

  const NoGradient no_gradient;
  const auto loss_at = [&](float& element, float value) {
    const float before = std::exchange(element, value);
    double total = 0;
    for_each_element([&](float y, float w) { total += static_cast<double>(y) * w; }, function().value(),
                     weighting);
    element = before;
    return total;
  };
  for (int index = 0; const Variable& input : inputs) {
    CAPTURE(index);
    const Tensor estimate = Tensor::zeros(input.shape());
    for_each_element(
        [&](float& x, float& slope) {
          slope = static_cast<float>((loss_at(x, x + step) - loss_at(x, x - step)) / (2 * step));
        },
        input.value(), estimate);
    CHECK(relative_error(input.gradient(), estimate, 0.05) < tolerance);
    ++index;
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "snug-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

void write_idx(const std::string& folder, const std::string& prefix, const ImageSet& set) {
  const auto header = [](const std::vector<int>& sizes) {
    std::string bytes{0, 0, 8, static_cast<char>(sizes.size())};
    for (const int size : sizes) {
      for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(size >> shift);
    }
    return bytes;
  };
  std::filesystem::create_directories(folder);
  write_file(
      folder + "/" + prefix + "-images-idx3-ubyte",
      header({set.size(), set.shape.height, set.shape.width}).append(set.pixels.begin(), set.pixels.end()));
  std::string labels = header({set.size()});
  for (const int label : set.labels) labels += static_cast<char>(label);
  write_file(folder + "/" + prefix + "-labels-idx1-ubyte", labels);
}

std::string sentences(int count, std::uint64_t seed) {
  const std::string starts[] = {"The cat chases", "The dog fetches", "A child throws", "My neighbour paints"};
  const std::string ends[] = {" a red ball.\n", " the old stick.\n", " something, again.\n"};
  Random random(seed);
  std::string text;
  for (int line = 0; line < count; ++line) {
    text += starts[random.below(4)];
    text += ends[random.below(3)];
  }
  return text;
}

Corpus counting_corpus() {
  Corpus corpus{TokenRule::spaces, {"<unk>", "<eos>", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"}};
  for (int i = 0; i < 700; ++i) corpus.train.push_back(std::abs(i % 22 - 11));
  corpus.validation = corpus.test = {corpus.train.begin(), corpus.train.begin() + 200};
  return corpus;
}

}  // namespace snug::test
