// The file formats behind `load_images`.
#pragma once

#include <array>

#include <snug/data/images.hpp>

namespace snug {

struct ImageFormat {
  bool (*owns)(const std::string& file_name);
  ImageSet (*read)(const std::filesystem::path& folder, Split split);
};

bool is_cifar10_file(const std::string& name);
bool is_cifar100_file(const std::string& name);
bool is_idx_file(const std::string& name);
ImageSet read_cifar10(const std::filesystem::path& folder, Split split);
ImageSet read_cifar100(const std::filesystem::path& folder, Split split);
ImageSet read_idx(const std::filesystem::path& folder, Split split);

constexpr std::array<ImageFormat, 3> image_formats{
    {{is_cifar10_file, read_cifar10}, {is_cifar100_file, read_cifar100}, {is_idx_file, read_idx}}};

constexpr const char* expected_data_files =
    "CIFAR-10 binaries (data_batch_1.bin), CIFAR-100 binaries (train.bin) or IDX files "
    "(train-images-idx3-ubyte)";

}  // namespace snug
