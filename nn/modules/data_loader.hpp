#pragma once

#include <iterator>

#include <snug/data/batches.hpp>

namespace snug::nn {

struct DataLoaderOptions {
  int batch_size = 64;
  bool shuffle = false;    // anew for each epoch
  bool drop_last = false;  // leaves out a last batch that is smaller
  Augmentation augmentation;
  std::uint64_t seed = 0;  // of the order and the augmentation
};

/// Batches of labelled pictures. Each range-for over it is one epoch:
///
///     for (const auto& [images, labels] : loader) cross_entropy(net(images), labels).backward();
class DataLoader {
 public:
  /// Give the test pictures the training pictures' `normalisation` too. The set must outlive the loader.
  DataLoader(Subset pictures, Normalisation normalisation, const DataLoaderOptions& options = {});

  class Iterator {
   public:
    const Batch& operator*() const { return batch_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return index_ >= loader_->size(); }

   private:
    friend class DataLoader;
    Iterator(const DataLoader& loader, int epoch);
    void load();

    const DataLoader* loader_;
    Random random_;
    Subset order_;
    int index_ = 0;
    Batch batch_;
  };

  /// Starts the next epoch.
  Iterator begin() { return {*this, epochs_++}; }
  static std::default_sentinel_t end() { return {}; }
  /// The number of batches in an epoch.
  int size() const;

  const Subset& pictures() const { return pictures_; }
  const Normalisation& normalisation() const { return normalisation_; }

 private:
  Subset pictures_;
  Normalisation normalisation_;
  DataLoaderOptions options_;
  int epochs_ = 0;
};

}  // namespace snug::nn
