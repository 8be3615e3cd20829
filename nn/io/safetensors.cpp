#include <algorithm>
#include <bit>
#include <cstring>

#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/io/safetensors.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

static_assert(std::endian::native == std::endian::little);

using SortedJson = nlohmann::json;  // finds a key among thousands without a linear search

Tensor read_tensor(const std::string& name, const SortedJson& entry, std::string_view data) {
  const bool small = entry.at("dtype") == "I8";
  if (!small && entry.at("dtype") != "F32") fail<InputError>("tensor '", name, "' is not of type F32 or I8");
  Shape shape;
  double bytes = small ? 1 : sizeof(float);
  for (const SortedJson& size : entry.at("shape")) {
    shape.push_back(whole_number(size.is_number() ? Json(size) : Json()));
    bytes *= size.get<double>();
  }
  const std::uint64_t begin = entry.at("data_offsets").at(0), end = entry.at("data_offsets").at(1);
  if (end > data.size()) fail<InputError>("truncated: tensor '", name, "' lies past the end of the file");
  if (begin >= end || static_cast<double>(end - begin) != bytes) {
    fail<InputError>("the size of tensor '", name, "' does not match its shape ", shape);
  }
  Tensor tensor = Tensor::uninitialised(shape);
  if (small) {
    std::copy_n(reinterpret_cast<const std::int8_t*>(data.data()) + begin, tensor.count(), tensor.data());
  } else {
    std::memcpy(tensor.data(), data.data() + begin, tensor.values().size_bytes());
  }
  return tensor;
}

/// PyTorch's batch norm stores the number of batches that it has seen, which nothing needs.
bool is_step_counter(const std::string& name, const SortedJson& entry) {
  return name.ends_with(".num_batches_tracked") && entry.at("dtype") == "I64";
}

void put_safetensors(const TensorFile& file, const PutBytes& put) {
  SortedJson header{{"__metadata__", file.metadata}};
  std::vector<std::pair<Tensor, bool>> in_order;
  std::size_t size = 0;
  for (const bool small : {false, true}) {  // in this order, so that the floats stay aligned
    for (const auto& [name, tensor] : file.tensors) {
      if (file.bytes.contains(name) != small) continue;
      const std::size_t begin = std::exchange(size, size + tensor.count() * (small ? 1 : sizeof(float)));
      header[name] = {{"dtype", small ? "I8" : "F32"},
                      {"shape", std::vector<int>(tensor.shape().begin(), tensor.shape().end())},
                      {"data_offsets", {begin, size}}};
      in_order.emplace_back(tensor, small);
    }
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // aligns the values
  const std::uint64_t length = text.size();
  put({reinterpret_cast<const char*>(&length), sizeof length});
  put(text);
  for (const auto& [view, small] : in_order) {
    const Tensor tensor = view.contiguous();
    if (small) {
      std::string bytes;
      for (const float whole : tensor.values()) bytes += static_cast<char>(static_cast<int>(whole));
      put(bytes);
    } else {
      put({reinterpret_cast<const char*>(tensor.data()), tensor.values().size_bytes()});
    }
  }
}

}  // namespace

NamedTensors clone(NamedTensors tensors) {
  for (auto& [name, tensor] : tensors) tensor = tensor.clone();
  return tensors;
}

std::string to_safetensors(const TensorFile& file) {
  std::string bytes;
  put_safetensors(file, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void write_safetensors(const std::filesystem::path& path, const TensorFile& file) {
  write_pieces(path, [&](const PutBytes& put) { put_safetensors(file, put); });
}

TensorFile from_safetensors(std::string_view bytes) {
  std::uint64_t length = 0;
  if (bytes.size() <= sizeof length || bytes[sizeof length] != '{')
    fail<InputError>("not a safetensors file");
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (length > bytes.size())
    fail<InputError>("truncated: its header needs ", length, " bytes, and ", bytes.size(), " follow");

  const std::string_view text = bytes.substr(0, static_cast<std::size_t>(length));
  require_shallow(text);
  const SortedJson header = SortedJson::parse(text);
  const std::string_view data = bytes.substr(static_cast<std::size_t>(length));
  TensorFile file;
  std::size_t used = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      entry.get_to(file.metadata);
    } else if (is_step_counter(name, entry)) {
      used += sizeof(std::int64_t);
    } else {
      const std::size_t count = (file.tensors[name] = read_tensor(name, entry, data)).values().size();
      if (entry["dtype"] == "I8") file.bytes.insert(name);
      used += count * (file.bytes.contains(name) ? 1 : sizeof(float));
      if (used > data.size()) break;
    }
  }
  if (used != data.size()) fail<InputError>("its tensors take ", used, " bytes, but it holds ", data.size());
  return file;
}

}  // namespace snug
