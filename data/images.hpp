// Labelled pictures, kept as bytes: a quarter of the memory of floats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <snug/data/fingerprints.hpp>
#include <snug/data/framing.hpp>
#include <snug/tensor/shape.hpp>

namespace snug {

struct ImageSet {
  MapShape shape;
  std::vector<std::uint8_t> pixels;  // [image][height][width][channel]
  std::vector<int> labels;
  std::vector<std::string> classes;  // names, by label
  std::vector<bool> held_out;        // for validation, where the source has decided that
  std::vector<ImageSet> smaller;     // the same pictures at other sizes
  std::vector<std::string> files;    // by picture, where each had its own
  std::vector<int> groups;           // by picture, where known: copies of each other share a number
  Framing framing;                   // by which they came to this shape
  Fingerprints seen;                 // what a model that learns from this set keeps of it

  /// This set, or the one of `smaller` with that shape.
  const ImageSet& at_size(const MapShape& wanted) const;

  int size() const { return static_cast<int>(labels.size()); }
  int group_of(int index) const { return groups.empty() ? index : groups[index]; }
  const std::uint8_t* image(int index) const { return pixels.data() + index * shape.count(); }
};

/// Without its other sizes.
ImageSet resized(const ImageSet& images, const InputShape& shape);

/// Removes the pictures that `seen` has, from a set of one size, and returns their number.
int remove_seen(ImageSet& images, const Fingerprints& seen);

/// Appends to `to` the pictures of `from` that `seen` lacks. Both have one size, the same.
void append_unseen(const ImageSet& from, const Fingerprints& seen, ImageSet& to);

enum class Split { train, test };

/// Reads one split of CIFAR-10 or CIFAR-100 binaries or of IDX files, gzipped or not. `path` is their folder,
/// the folder above it, or one of the files. Throws an InputError that names the file at fault.
ImageSet load_images(const std::filesystem::path& path, Split split);

/// Whether `load_images` would find files of its kinds there.
bool holds_images(const std::filesystem::path& path);

/// CRC-32s, to tell whether a run is given the same input again.
std::uint32_t checksum(std::string_view bytes);
std::uint32_t checksum(const ImageSet& images);

template <class Value>
std::uint32_t checksum_of(const std::vector<Value>& values) {
  return checksum({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)});
}

/// Some pictures of a set, which must outlive it.
struct Subset {
  const ImageSet* images = nullptr;
  std::vector<int> indices;

  static Subset whole(const ImageSet& images);
  int size() const { return static_cast<int>(indices.size()); }
  Subset slice(int start, int count) const;
  Subset at_size(const MapShape& shape) const { return {&images->at_size(shape), indices}; }
  /// With the pictures of rare classes repeated, up to 30 times, to match the commonest.
  Subset balanced() const;
};

struct TrainingData {
  Subset train, validation;
};

/// Holds out a tenth of each class, at most about 5,000 pictures in all. The choice takes no seed, so a
/// search and the training after it hold out the same pictures. Both parts are `balanced`.
TrainingData hold_out_validation(const ImageSet& images);

}  // namespace snug
