#include <snug/nn/modules/data_loader.hpp>
#include <snug/tensor/error.hpp>

namespace snug::nn {

DataLoader::DataLoader(Subset pictures, Normalisation normalisation, const DataLoaderOptions& options)
    : pictures_(std::move(pictures)), normalisation_(std::move(normalisation)), options_(options) {
  if (options.batch_size < 1 || size() == 0)
    fail("DataLoader: cannot make batches of ", options.batch_size, " from ", pictures_.size(), " pictures");
  const int channels = pictures_.images->shape.channels;
  if (std::ssize(normalisation_.mean) != channels || std::ssize(normalisation_.deviation) != channels)
    fail("DataLoader: the normalisation needs a mean and a deviation for each of ", channels, " channels");
}

int DataLoader::size() const {
  const int whole = pictures_.size() / options_.batch_size;
  return whole + (!options_.drop_last && pictures_.size() % options_.batch_size > 0);
}

DataLoader::Iterator::Iterator(const DataLoader& loader, int epoch)
    : loader_(&loader), random_(Random(loader.options_.seed).fork(epoch)), order_(loader.pictures_) {
  if (loader.options_.shuffle) random_.fork("order").shuffle(order_.indices);
  load();
}

DataLoader::Iterator& DataLoader::Iterator::operator++() {
  if (++index_ < loader_->size()) load();
  return *this;
}

void DataLoader::Iterator::load() {
  const DataLoaderOptions& options = loader_->options_;
  const int first = index_ * options.batch_size;
  batch_ = make_batch(order_.slice(first, options.batch_size), loader_->normalisation_, options.augmentation,
                      random_.fork("augment"), first);
}

}  // namespace snug::nn
