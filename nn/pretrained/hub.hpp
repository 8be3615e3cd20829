// The pretrained networks that have a name, and how they get from the Hugging Face hub into its cache.
#pragma once

#include <snug/data/io/download.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/reporting/observer.hpp>

namespace snug {

struct HubNetwork {
  std::string name;  // of its repository under timm/: the architecture, a dot, and the training run
  std::size_t bytes;
  std::string sha256;

  std::string architecture() const { return name.substr(0, name.find('.')); }
};

/// The registry.
const std::vector<HubNetwork>& hub_networks();
/// By its name, with or without "timm/", or by its architecture alone. Null if there is none.
const HubNetwork* find_hub_network(std::string name);
/// Their architectures, with commas between them.
std::string hub_network_list();

/// The network's safetensors file, from the cache or else the hub. It heeds HF_HOME, HF_HUB_CACHE,
/// HF_ENDPOINT, HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT as the hub's own clients do, and shares their
/// cache. Throws a DownloadError.
std::string hub_file(const HubNetwork& network, const Observer& observer);
/// Whether `hub_file` would find a file in the cache.
bool is_cached(const HubNetwork& network);

/// That file as a model of ImageNet's classes, with its credit.
Model load_pretrained(const HubNetwork& network, const Observer& observer = {});

}  // namespace snug
