// IDX files, as MNIST and its relatives use: 0, 0, a type, a rank, big-endian sizes, then the values.
#include <algorithm>
#include <iomanip>
#include <regex>

#include <snug/data/image/formats.hpp>
#include <snug/data/io/byte_reader.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

struct IdxArray {
  std::vector<int> sizes;
  std::vector<std::uint8_t> values;
};

IdxArray read_array(ByteReader& file, int lowest_rank, int highest_rank) {
  std::array<std::uint8_t, 4> word{};
  const auto read_word = [&] {
    if (file.read(word) < word.size()) file.refuse("truncated: the IDX header is incomplete");
  };
  read_word();
  const int rank = word[3];
  if (word[0] != 0 || word[1] != 0) file.refuse("not an IDX file: it does not start with two zero bytes");
  if (word[2] != 0x08) file.refuse("expected IDX values of type 8 (unsigned bytes), got type ", int{word[2]});
  if (rank < lowest_rank || rank > highest_rank)
    file.refuse("expected ", lowest_rank, " IDX dimensions, got ", rank);

  IdxArray array;
  double count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    read_word();
    const long long size = (word[0] * 256LL + word[1]) * 65536 + word[2] * 256LL + word[3];
    if (size == 0 || size > (axis == 0 ? 1 << 30 : 1 << 12))
      file.refuse("IDX dimension ", axis, " has size ", size);
    array.sizes.push_back(static_cast<int>(size));
    count *= static_cast<double>(size);
  }
  if (count > 16e9) file.refuse("its header promises ", count / 1e9, " GB, which is over the limit of 16 GB");
  // Memory grows with what the file holds, not with what its header claims.
  std::error_code unknown;
  if (const auto size = fs::file_size(file.path(), unknown); !unknown)
    array.values.reserve(static_cast<std::size_t>(std::min(count, static_cast<double>(size))));
  while (static_cast<double>(array.values.size()) < count) {
    const std::size_t had = array.values.size();
    const auto wanted = static_cast<std::size_t>(std::min(count - static_cast<double>(had), 64e6));
    array.values.resize(had + wanted);
    if (const std::size_t got = file.read(std::span(array.values).subspan(had)); got < wanted) {
      file.refuse("truncated: it holds ", had + got, " of the ", std::fixed, std::setprecision(0), count,
                  " values that its header promises");
    }
  }
  if (file.read(word) > 0) file.refuse("it is longer than its IDX header says");
  return array;
}

/// Such as train-images-idx3-ubyte.gz, t10k-labels.idx1-ubyte or emnist-digits-test-images-idx3-ubyte.
const std::regex& name_pattern() {
  static const std::regex pattern(R"(([^.].*)?(train|t10k|test)-(images|labels)[-.]idx\d-ubyte(\.gz)?)");
  return pattern;
}

fs::path find_file(const fs::path& folder, Split split, const std::string& kind) {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    std::smatch parts;
    if (!entry.is_directory() && std::regex_match(name, parts, name_pattern()) && parts[3] == kind &&
        (parts[2] == "train") == (split == Split::train)) {
      found.push_back(name);
    }
  }
  if (found.empty()) {
    const std::string usual = (split == Split::train ? "train-" : "t10k-") + kind;
    return folder /
           (usual + (kind == "images" ? "-idx3-ubyte" : "-idx1-ubyte"));  // opening it gives the error
  }
  std::ranges::sort(found);
  for (const std::string& other : found) {
    if (other != found[0] && other != found[0] + ".gz") {
      fail<InputError>(folder.string(), ": holds both ", found[0], " and ", other,
                       "; keep one data set to a folder");
    }
  }
  return folder / found[0];
}

}  // namespace

bool is_idx_file(const std::string& name) { return std::regex_match(name, name_pattern()); }

ImageSet read_idx(const fs::path& folder, Split split) {
  ByteReader image_file(find_file(folder, split, "images")), label_file(find_file(folder, split, "labels"));
  IdxArray images = read_array(image_file, 3, 4);
  const IdxArray labels = read_array(label_file, 1, 1);
  if (labels.sizes[0] != images.sizes[0])
    label_file.refuse(labels.sizes[0], " labels for ", images.sizes[0], " pictures");

  ImageSet set{{images.sizes[1], images.sizes[2], images.sizes.size() == 4 ? images.sizes[3] : 1},
               std::move(images.values),
               {labels.values.begin(), labels.values.end()}};
  for (int label = 0, last = std::ranges::max(set.labels); label <= last; ++label) {
    set.classes.push_back(std::to_string(label));
  }
  return set;
}

}  // namespace snug
