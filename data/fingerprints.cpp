#define XXH_INLINE_ALL
#include <xxhash.h>

#include <snug/data/fingerprints.hpp>

namespace snug {

Fingerprint fingerprint(std::string_view content) {
  return XXH3_64bits(content.data(), content.size()) >> (64 - 8 * fingerprint_bytes);
}

}  // namespace snug
