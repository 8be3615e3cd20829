#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace snug {

/// A fault in what the user gave: a file, an option or a value. Mistakes in calling code throw
/// std::invalid_argument instead.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an `Error` whose message is the parts, streamed in order.
template <class Error = std::invalid_argument, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(message.str());
}

}  // namespace snug
