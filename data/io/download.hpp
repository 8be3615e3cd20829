// Fetching a file over HTTP, through libcurl.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace snug {

class DownloadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Download {
  std::string url;
  std::size_t bytes = 0;    // exactly
  std::string sha256;       // in lower-case hexadecimal
  long stall_seconds = 10;  // without data, after which it gives up
};

/// The file's contents. It follows redirects and heeds the proxy variables. `progress` gets the bytes so far.
/// Throws a DownloadError if the file cannot be had, or differs from what `wanted` says.
std::string download(const Download& wanted, const std::function<void(std::size_t)>& progress = {});

std::string sha256(std::string_view contents);

}  // namespace snug
