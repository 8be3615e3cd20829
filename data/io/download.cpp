#include <array>
#include <cstdint>
#include <memory>

#include <sha2.h>

#include <snug/data/io/download.hpp>
#include <snug/tensor/error.hpp>

#ifdef SNUG_CURL_FILE
#include <curl/curl.h>
#include <dlfcn.h>
#endif

namespace snug {
namespace {

#ifdef SNUG_CURL_FILE
/// libcurl is loaded when needed and not linked, since the thirty libraries that it brings would double the
/// time of a `snug predict`.
template <class Function>
Function* curl_function(const char* name) {
  static void* const library = dlopen(SNUG_CURL_FILE, RTLD_LAZY);
  if (!library) fail<DownloadError>(SNUG_CURL_FILE, " is not installed");
  return reinterpret_cast<Function*>(dlsym(library, name));
}
#define CURL_FUNCTION(name) curl_function<decltype(name)>(#name)

struct Receiver {
  const Download& wanted;
  const std::function<void(std::size_t)>& progress;
  std::string contents;
  std::exception_ptr failure;  // an exception must not pass through libcurl's C
};

std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* target) {
  Receiver& receiver = *static_cast<Receiver*>(target);
  try {
    if (count > receiver.wanted.bytes - receiver.contents.size())
      fail<DownloadError>("it is longer than the ", receiver.wanted.bytes, " bytes that it should have");
    receiver.contents.append(data, count);
    if (receiver.progress) receiver.progress(receiver.contents.size());
    return count;
  } catch (...) {
    receiver.failure = std::current_exception();
    return 0;
  }
}

std::string fetch(const Download& wanted, const std::function<void(std::size_t)>& progress) {
  constexpr long connect_seconds = 5, max_redirects = 10, min_bytes_per_second = 1000;
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(CURL_FUNCTION(curl_easy_init)(),
                                                    CURL_FUNCTION(curl_easy_cleanup));
  const auto set = [&](CURLoption option, auto value) {
    CURL_FUNCTION(curl_easy_setopt)(curl.get(), option, value);
  };
  Receiver receiver{wanted, progress};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, wanted.url.c_str());
  set(CURLOPT_USERAGENT, "snug");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, max_redirects);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, min_bytes_per_second);
  set(CURLOPT_LOW_SPEED_TIME, wanted.stall_seconds);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_WRITEDATA, &receiver);
  const CURLcode status = CURL_FUNCTION(curl_easy_perform)(curl.get());
  if (receiver.failure) std::rethrow_exception(receiver.failure);
  if (status != CURLE_OK)
    fail<DownloadError>(cause[0] != 0 ? cause.data() : CURL_FUNCTION(curl_easy_strerror)(status));
  return std::move(receiver.contents);
}
#else
std::string fetch(const Download& /*wanted*/, const std::function<void(std::size_t)>& /*progress*/) {
  fail<DownloadError>("this snug was built without downloads");
}
#endif

}  // namespace

std::string download(const Download& wanted, const std::function<void(std::size_t)>& progress) {
  std::string contents = fetch(wanted, progress);
  if (contents.size() != wanted.bytes)
    fail<DownloadError>("it ended after ", contents.size(), " of ", wanted.bytes, " bytes");
  if (sha256(contents) != wanted.sha256)
    fail<DownloadError>("it has been altered: its SHA-256 is not the pinned one");
  return contents;
}

std::string sha256(std::string_view contents) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(contents.data()), contents.size(), digest.data());
}

}  // namespace snug
