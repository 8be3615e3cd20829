// A perceptual hash, by which a model recognises a picture that was saved again, resized, mirrored or turned
// by a right angle, though it keeps nothing that could be looked at.
#pragma once

#include <snug/data/copies/thumbnail.hpp>
#include <snug/data/fingerprints.hpp>

namespace snug {

/// The signs of the 63 lowest frequencies of a picture's discrete cosine transform.
class Sketch {
 public:
  explicit Sketch(const Thumbnail& thumbnail);

  Fingerprint fingerprint() const;
  /// Whether `seen` has it in any of its eight orientations, with any of its weakest signs changed.
  bool is_in(const Fingerprints& seen) const;
  /// Whether either could be taken for the other.
  bool resembles(const Sketch& other) const;

 private:
  struct Orientation {
    std::uint64_t signs = 0, weakest = 0;  // a bit for each frequency
  };
  std::array<Orientation, 8> orientations_;
};

}  // namespace snug
