// What a model has seen, in a form that can be recognised but not read back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace snug {

/// A hash of a picture or of a passage of text, cut to 48 bits. Among a million of them, new content is taken
/// for seen once in 300 million times.
using Fingerprint = std::uint64_t;
constexpr int fingerprint_bytes = 6;

/// XXH3, which is the same on every machine. Model files hold its results, so it can never change.
Fingerprint fingerprint(std::string_view content);

/// A set of them. It is sorted, so it does not show in what order the content came.
class Fingerprints {
 public:
  Fingerprints() = default;
  explicit Fingerprints(std::vector<Fingerprint> values) : values_(std::move(values)) {
    std::ranges::sort(values_);
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
  }

  bool contains(Fingerprint value) const { return std::ranges::binary_search(values_, value); }
  bool empty() const { return values_.empty(); }
  const std::vector<Fingerprint>& values() const { return values_; }

 private:
  std::vector<Fingerprint> values_;
};

}  // namespace snug
