#include <filesystem>

#include "program.hpp"

namespace snug::test {

#if !defined(__SANITIZE_ADDRESS__)  // which takes terabytes of address space
TEST_CASE("input past a limit, or that lies about its size, is refused within 1 GB" *
          doctest::skip(emulated())) {
  using namespace std::string_literals;
  const Workplace here;
  const auto safetensors = [](const std::string& header) {
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), 8) + header;
  };
  const std::string nested(1'000'000, '[');
  here.write("deep.json", "{\"a\":" + nested);
  here.write("deep.safetensors", safetensors("{\"a\":" + nested));
  here.write("long.safetensors", "\xFF\xFF\xFF\xFF\xFF\0\0\0{}"s);
  here.write("wide.safetensors",
             safetensors(R"({"a":{"dtype":"F32","shape":[30000,30000],"data_offsets":[0,3600000000]}})"));
  here.write("sparse.json", "{");
  std::filesystem::resize_file(here / "sparse.json", 3'000'000'000);
  here.write("big.pgm", "P5 20000 20000 255\n");
  here.write("short.pgm", "P5 15000 15000 255\n");
  here.write("short.png",
             "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\x3A\x98\0\0\x3A\x98\x08\x02\0\0\0"
             "\x51\x76\x5E\xF2\0\0\0\x02IDATx\x01"s);
  here.write(
      "short.jpg",
      "\xFF\xD8\xFF\xC0\0\x0B\x08\x3A\x98\x3A\x98\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\x3F\0\xFF\xD9"s);
  for (const auto& [folder, count] : {std::pair{"lying"s, "\0\x10\0\0"s}, {"vast"s, "\x3F\0\0\0"s}}) {
    std::filesystem::copy(here / "data", here / folder);
    here.write(folder + "/train-images-idx3-ubyte", "\0\0\x08\x03"s + count + "\0\0\0\x40\0\0\0\x40"s);
  }
  const std::string predict = "predict " SNUG_FIXTURES "/model-2.safetensors ";
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"inspect deep.json", "nested over the limit"},
           {"inspect resnet-8 --device deep.json", "nested over the limit"},
           {"inspect deep.safetensors", "nested over the limit"},
           {"inspect long.safetensors", "truncated"},
           {"inspect wide.safetensors", "truncated"},
           {"inspect sparse.json", "over the limit of 16 MB"},
           {"inspect resnet-8 --config sparse.json", "over the limit of 16 MB"},
           {"measure enas-cnn --filters 1000", "weights are over the limit"},
           {"inspect lstm --hidden 8000 --vocabulary 400000", "weights are over the limit"},
           {"inspect lstm --vocabulary 900000", "to 500000"},
           {predict + "big.pgm", "over the limit of 250 megapixels"},
           {predict + "short.pgm", "truncated"},
           {predict + "short.png", "cannot hold a picture of 15000x15000"},
           {predict + "short.jpg", "cannot hold a picture of 15000x15000"},
           {"train resnet-8 --data lying", "truncated"},
           {"train resnet-8 --data vast", "over the limit of 16 GB"}}) {
    here.run(arguments, "prlimit --as=1024000000").check_refused(cause);
  }
}
#endif

}  // namespace snug::test
