// snug's half of compare_with_timm.py: prints a pretrained network's logits for the raw pixels in a file.
#include <iostream>

#include <snug/nas/transfer/source.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/runtime/classifier.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: snug_timm NAME|FOLDER PIXELS");
  snug::Classifier classify(snug::load_source(argv[1], {}).model);
  const std::string bytes = snug::read_file(argv[2]);
  classify(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  std::cout << snug::to_text(std::vector(classify.logits().begin(), classify.logits().end())) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
