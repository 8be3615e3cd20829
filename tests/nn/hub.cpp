// Downloads, from a server on loopback.
#include <cstdlib>
#include <thread>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <snug/nn/io/files.hpp>
#include <snug/nn/pretrained/hub.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

/// Gives each of `answers` to one request. While it lives it is the hub, and `home` the cache.
class LoopbackHub {
 public:
  LoopbackHub(const std::string& home, std::vector<std::string> answers)
      : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    REQUIRE((bind(listener_, generic, length) == 0 && listen(listener_, 1) == 0 &&
             getsockname(listener_, generic, &length) == 0));
    setenv("HF_ENDPOINT", ("http://127.0.0.1:" + std::to_string(ntohs(address.sin_port))).c_str(), 1);
    setenv("HF_HUB_CACHE", home.c_str(), 1);
    setenv("no_proxy", "127.0.0.1", 1);
    unsetenv("HF_HUB_OFFLINE");
    server_ = std::thread([this, all = std::move(answers)] {
      for (const std::string& answer : all) serve(answer);
    });
  }
  ~LoopbackHub() {
    shutdown(listener_, SHUT_RDWR);
    server_.join();
    close(listener_);
    unsetenv("HF_ENDPOINT");
    unsetenv("HF_HUB_CACHE");
  }
  LoopbackHub(const LoopbackHub&) = delete;
  LoopbackHub& operator=(const LoopbackHub&) = delete;

 private:
  void serve(const std::string& answer) const {
    const int connection = accept(listener_, nullptr, nullptr);
    if (connection < 0) return;
    std::string request;
    for (char letter = 0; !request.ends_with("\r\n\r\n") && recv(connection, &letter, 1, 0) == 1;)
      request += letter;
    send(connection, answer.data(), answer.size(), MSG_NOSIGNAL);
    close(connection);
  }

  int listener_;
  std::thread server_;
};

const std::string contents = "abc";
const HubNetwork network{"tiny.test", 3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"};

std::string answer(const std::string& status_and_headers, const std::string& body = "") {
  return "HTTP/1.1 " + status_and_headers + "\r\nConnection: close\r\n\r\n" + body;
}

}  // namespace

TEST_CASE("a cut, altered or refused download is an error, and leaves no file" * doctest::skip(emulated())) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {answer("200 OK\r\nContent-Length: 3", "ab"), "could not be downloaded"},
      {answer("200 OK", "ab"), "it ended after 2 of 3 bytes"},
      {answer("200 OK", "abd"), "it has been altered"},
      {answer("200 OK", "abcd"), "it is longer than"},
      {answer("404 Not Found", "abc"), "404"}};
  for (const auto& [reply, cause] : faults) {
    const TemporaryFolder home;
    const LoopbackHub hub(home.path(), {reply});
    CHECK_HAS(error_of<DownloadError>([] { hub_file(network, {}); }), cause);
    CHECK(std::filesystem::is_empty(home.path()));
  }
}

TEST_CASE("a download is announced, follows a redirect, and happens again only if the cache is damaged" *
          doctest::skip(emulated())) {
  const TemporaryFolder home;
  const LoopbackHub hub(home.path(), {answer("302 Found\r\nLocation: /elsewhere"), answer("200 OK", contents),
                                      answer("200 OK", contents)});
  std::vector<std::string> notes;
  const Observer observer{.on_note = [&](const std::string& line) { notes.push_back(line); }};
  CHECK(hub_file(network, observer) == contents);
  CHECK(hub_file(network, observer) == contents);
  REQUIRE(notes.size() == 1);
  CHECK_HAS(notes[0], "Downloading the pretrained network timm/tiny.test");

  write_file(home / ("models--timm--tiny.test/blobs/" + network.sha256), "abd");
  CHECK(hub_file(network, observer) == contents);
  CHECK(notes.size() == 2);
}

}  // namespace snug::test
