#include <algorithm>
#include <cmath>
#include <cstring>

#include <snug/data/batches.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

/// Normalisation as a scale and shift for every value in a row, so that the loop over a row vectorises.
struct RowNormaliser {
  RowNormaliser(const Normalisation& normalisation, const MapShape& shape) {
    for (int i = 0; i < shape.width * shape.channels; ++i) {
      scale.push_back(1 / normalisation.deviation.at(i % shape.channels));
      shift.push_back(-normalisation.mean.at(i % shape.channels) * scale.back());
    }
  }

  template <class Value>
  void operator()(const Value* from, float* to) const {
    for (std::size_t i = 0, count = scale.size(); i < count; ++i)
      to[i] = static_cast<float>(from[i]) * scale[i] + shift[i];
  }

  std::vector<float> scale, shift;
};

/// Cutout (DeVries and Taylor 2017): sets a random square to zero, which is the mean after normalisation.
void cut_out(float* image, const MapShape& shape, int side, Random& random) {
  const int top = random.below(shape.height) - side / 2, left = random.below(shape.width) - side / 2;
  for (int y = std::max(top, 0); y < std::min(top + side, shape.height); ++y) {
    float* row = image + Index{y} * shape.width * shape.channels;
    std::fill(row + Index{std::max(left, 0)} * shape.channels,
              row + Index{std::min(left + side, shape.width)} * shape.channels, 0.0F);
  }
}

/// Random erasing, with the ranges of Zhong et al. (2017): fills a random rectangle with noise.
void erase(float* image, const MapShape& shape, const RowNormaliser& normalise, Random& random) {
  constexpr float min_area = 0.02F, max_area = 0.4F, min_aspect = 0.3F, max_aspect = 3.33F;
  constexpr int max_attempts = 100;  // to draw a rectangle that fits
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    const float area = std::lerp(min_area, max_area, random.uniform()) * static_cast<float>(shape.pixels());
    const float aspect = std::lerp(min_aspect, max_aspect, random.uniform());
    const auto height = static_cast<int>(std::sqrt(area * aspect)),
               width = static_cast<int>(std::sqrt(area / aspect));
    if (height > shape.height || width > shape.width) continue;
    const int top = random.between(0, shape.height - height), left = random.between(0, shape.width - width);
    for (Index y = top; y < top + height; ++y) {
      for (int i = left * shape.channels; i < (left + width) * shape.channels; ++i)
        image[y * shape.width * shape.channels + i] =
            static_cast<float>(random.below(256)) * normalise.scale[i] + normalise.shift[i];
    }
    return;
  }
}

/// Writes one picture to `to`: shifted, zoomed and mirrored by nearest neighbour, and normalised.
void move_by_whole_pixels(const std::uint8_t* image, const MapShape& shape, const Augmentation& augmentation,
                          Random& random, const RowNormaliser& normalise, float* to) {
  const bool moves = random.fork("moves").chance(augmentation.moved);
  const int longest_shift = moves ? augmentation.shift : 0;
  const float zoom = moves ? augmentation.zoom : 0;
  const int down = random.between(-longest_shift, longest_shift);
  const int across = random.between(-longest_shift, longest_shift);
  const bool flip = augmentation.flip && random.chance(0.5F);
  // The stored row or column that an output's is nearest to, or -1 in the padding.
  const auto source_along = [&](int size, int shift) {
    const float step = zoom > 0 ? 1 + zoom * (2 * random.uniform() - 1) : 1,
                middle = static_cast<float>(size) / 2;
    return [=, &augmentation](int at) {
      const int source =
          static_cast<int>(std::floor((static_cast<float>(at) + 0.5F - middle) * step + middle)) + shift;
      if (source >= 0 && source < size) return source;
      const int reflected = source < 0 ? -source : 2 * size - 2 - source;
      return augmentation.extend ? std::clamp(augmentation.flip ? reflected : source, 0, size - 1) : -1;
    };
  };
  const auto source_row = source_along(shape.height, down), source_column = source_along(shape.width, across);
  const Index channels = shape.channels, row_values = shape.width * channels;

  std::vector<Index> sources(shape.width);  // where in a stored row each pixel comes from
  for (int x = 0; x < shape.width; ++x) {
    const int source = source_column(x);
    sources[x] = channels * (flip && source >= 0 ? shape.width - 1 - source : source);
  }
  // Pixels are copied in whole words, whose excess the next overwrites. So both rows have room to spare.
  constexpr int word = 4;
  std::vector<std::uint8_t> stored(channels + row_values + word), row(row_values + word);
  std::uint8_t* first = stored.data() + channels;  // after a black pixel
  for (int y = 0; y < shape.height; ++y) {
    if (source_row(y) < 0) {
      std::fill_n(first, row_values, 0);
    } else {
      std::copy_n(image + source_row(y) * row_values, row_values, first);
    }
    for (Index c = (channels - 1) / word * word; c >= 0; c -= word) {
      for (std::uint8_t* out = row.data() + c; const Index source : sources) {
        std::memcpy(out, first + c + source, word);
        out += channels;
      }
    }
    normalise(row.data(), to + y * row_values);
  }
}

/// The same with smooth resampling, and with `camera`'s effects.
void move_smoothly(const std::uint8_t* image, const MapShape& shape, const Augmentation& augmentation,
                   const CameraEffects& camera, Random& random, const RowNormaliser& normalise, float* to) {
  const auto either_way = [&](float limit) { return limit * (2 * random.uniform() - 1); };
  CameraEffects effects = camera.drawn(random.fork("camera"));
  Viewpoint view;
  if (const auto shift = static_cast<float>(augmentation.shift); random.chance(augmentation.moved)) {
    view = {.down = either_way(shift),
            .across = either_way(shift),
            .row_step = 1 + either_way(augmentation.zoom),
            .column_step = 1 + either_way(augmentation.zoom)};
  } else {
    effects.turn = 0;
  }
  view.mirrored = augmentation.flip && random.chance(0.5F);
  photograph(image, shape, view, effects, random.fork("noise"), to);
  for (float* row = to; row < to + shape.count(); row += normalise.scale.size()) normalise(row, row);
}

void augment(const std::uint8_t* image, const MapShape& shape, const Augmentation& augmentation,
             Random random, const RowNormaliser& normalise, float* to) {
  if (augmentation.camera) {
    move_smoothly(image, shape, augmentation, *augmentation.camera, random, normalise, to);
  } else {
    move_by_whole_pixels(image, shape, augmentation, random, normalise, to);
  }
  if (augmentation.cutout > 0) cut_out(to, shape, augmentation.cutout, random);
  if (random.chance(augmentation.erase)) erase(to, shape, normalise, random);
}

}  // namespace

Batch make_batch(const Subset& pictures, const Normalisation& normalisation, const Augmentation& augmentation,
                 const Random& random, int first) {
  const ImageSet& set = *pictures.images;
  const RowNormaliser normalise(normalisation, set.shape);
  Batch batch{
      Tensor::uninitialised({pictures.size(), set.shape.height, set.shape.width, set.shape.channels})};
  for (const int index : pictures.indices) batch.labels.push_back(set.labels[index]);
  parallel_for(pictures.size(), [&](int i) {
    augment(set.image(pictures.indices[i]), set.shape, augmentation, random.fork(first + i), normalise,
            batch.images.data() + i * set.shape.count());
  });
  return batch;
}

Normalisation measure_normalisation(const Subset& pictures) {
  const MapShape& shape = pictures.images->shape;
  const int row_values = shape.width * shape.channels;
  std::vector<std::uint64_t> sums(row_values), squares(row_values);
  constexpr int max_sampled = 5000;  // pictures; that many give three digits
  const int step = divide_up(pictures.size(), max_sampled);
  double count = 0;
  for (int i = 0; i < pictures.size(); i += step) {
    const std::uint8_t* value = pictures.images->image(pictures.indices[i]);
    for (int y = 0; y < shape.height; ++y) {
      for (int x = 0; x < row_values; ++x, ++value) {
        sums[x] += *value;
        squares[x] += std::uint64_t{*value} * *value;
      }
    }
    count += shape.pixels();
  }
  Normalisation normalisation;
  for (int c = 0; c < shape.channels; ++c) {
    double mean = 0, mean_square = 0;
    for (int x = c; x < row_values; x += shape.channels) {
      mean += static_cast<double>(sums[x]) / count;
      mean_square += static_cast<double>(squares[x]) / count;
    }
    normalisation.mean.push_back(static_cast<float>(mean));
    normalisation.deviation.push_back(
        static_cast<float>(std::sqrt(std::max(mean_square - mean * mean, 1.0))));
  }
  return normalisation;
}

Batch make_batch(const Subset& pictures, const Normalisation& normalisation) {
  return make_batch(pictures, normalisation, {}, Random(0));
}

BatchStream::BatchStream(Subset pictures, Normalisation normalisation, int batch, Augmentation augmentation,
                         Random random)
    : pictures_(std::move(pictures)),
      normalisation_(std::move(normalisation)),
      batch_(std::min(batch, pictures_.size())),
      augmentation_(augmentation),
      random_(random) {
  if (batch_ < 1) fail("batches: cannot make batches of ", batch, " from ", pictures_.size(), " pictures");
}

Subset BatchStream::pictures_at(int step, const MapShape& shape) {
  if (const int epoch = step / steps_per_epoch(); epoch != shuffled_epoch_) {
    shuffled_ = pictures_;
    random_.fork("order").fork(epoch).shuffle(shuffled_.indices);
    shuffled_epoch_ = epoch;
  }
  return shuffled_.slice(step % steps_per_epoch() * batch_, batch_).at_size(shape);
}

Batch BatchStream::micro_batch(const Subset& pictures, int step, int first, int count,
                               Strength strength) const {
  const auto [heavier, moved] = strength;
  Augmentation scaled = augmentation_;
  scaled.moved *= moved;
  scaled.shift += static_cast<int>(std::lround(heavier * static_cast<float>(scaled.shift)));
  scaled.erase = std::max(scaled.erase, heavier / 2);
  scaled.shift = divide_up(scaled.shift * pictures.images->shape.height, pictures_.images->shape.height);
  return make_batch(pictures.slice(first, count), normalisation_, scaled, random_.fork("augment").fork(step),
                    first);
}

}  // namespace snug
