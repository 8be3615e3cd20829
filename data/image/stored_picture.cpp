#include <snug/data/image/stored_picture.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

void require_plausible(const MapShape& shape, std::string_view file, int max_pixels_per_byte) {
  constexpr long long max_pixels = 250'000'000;  // a little over the largest phone camera's
  const long long pixels = static_cast<long long>(shape.width) * shape.height;
  if (shape.width < 1 || shape.height < 1 || pixels > max_pixels) {
    fail<InputError>("a picture of ", shape.width, "x", shape.height, " is empty or over the limit of ",
                     max_pixels / 1'000'000, " megapixels");
  }
  if (pixels / max_pixels_per_byte > std::ssize(file)) {
    fail<InputError>("truncated: ", file.size(), " bytes cannot hold a picture of ", shape.width, "x",
                     shape.height);
  }
}

}  // namespace snug
