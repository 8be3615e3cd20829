#include <algorithm>
#include <cstdlib>

#include <snug/data/io/folders.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/new_files.hpp>
#include <snug/nn/pretrained/hub.hpp>
#include <snug/nn/pretrained/timm.hpp>
#include <snug/nn/reporting/formatting.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

/// The hub's clients name a large file by its SHA-256.
fs::path cache_path(const HubNetwork& network) {
  const std::string home = environment("HF_HOME", cache_folder() / "huggingface");
  return fs::path(environment("HF_HUB_CACHE", home + "/hub")) / ("models--timm--" + network.name) / "blobs" /
         network.sha256;
}

bool is_offline() {
  return std::ranges::count(std::array{"1", "on", "yes", "true"}, lower_case(environment("HF_HUB_OFFLINE"))) >
         0;
}

std::string download_with_progress(const HubNetwork& network, const Observer& observer) try {
  if (is_offline()) fail<DownloadError>("HF_HUB_OFFLINE is set");
  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  Download wanted{endpoint + "/timm/" + network.name + "/resolve/main/model.safetensors", network.bytes,
                  network.sha256};
  if (const long seconds = std::strtol(environment("HF_HUB_DOWNLOAD_TIMEOUT").c_str(), nullptr, 10);
      seconds > 0)
    wanted.stall_seconds = seconds;

  const auto size = static_cast<double>(network.bytes);
  const std::string host = endpoint.substr(endpoint.find('@') + 1);  // without any password
  observer.note("Downloading the pretrained network timm/" + network.name + " (" + format_bytes(size) +
                ") from " + host + ". Nothing of yours is sent; --from scratch does without.");
  StageProgress progress(observer, "downloading", "kB");
  return download(wanted, [&](std::size_t bytes) {
    progress.update(static_cast<double>(bytes) / size, static_cast<int>(bytes / 1000));
  });
} catch (const DownloadError& error) {
  fail<DownloadError>("timm/", network.name, " could not be downloaded: ", error.what());
}

}  // namespace

const std::vector<HubNetwork>& hub_networks() {
  static const std::vector<HubNetwork> networks{
      {"mobilenetv3_small_050.lamb_in1k", 6'420'754,
       "2e3f6937afd4b3704450518a2710168775d6c70ebfb7a0e9aaf06200c6fbe0c4"},
      {"mobilenetv3_small_100.lamb_in1k", 10'241'912,
       "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697"},
      {"mobilenetv2_100.ra_in1k", 14'184'144,
       "55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e"},
      {"mobilenetv4_conv_small.e2400_r224_in1k", 15'223'016,
       "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4"},
      {"resnet18.a1_in1k", 46'807'446, "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"}};
  return networks;
}

const HubNetwork* find_hub_network(std::string name) {
  if (constexpr std::string_view owner = "timm/"; name.starts_with(owner)) name.erase(0, owner.size());
  for (const HubNetwork& network : hub_networks()) {
    if (name == network.name || name == network.architecture()) return &network;
  }
  return nullptr;
}

std::string hub_network_list() {
  std::string list;
  for (const HubNetwork& network : hub_networks())
    list += (list.empty() ? "" : ", ") + network.architecture();
  return list;
}

bool is_cached(const HubNetwork& network) {
  std::error_code absent;
  return fs::file_size(cache_path(network), absent) == network.bytes;
}

std::string hub_file(const HubNetwork& network, const Observer& observer) {
  const fs::path path = cache_path(network);
  if (is_cached(network)) {
    if (std::string contents = read_file(path); sha256(contents) == network.sha256) return contents;
  }
  std::string contents = download_with_progress(network, observer);
  try {
    make_folder(path.parent_path());
    write_file(path, contents);
  } catch (const std::runtime_error& error) {
    observer.note(std::string("The download serves this run, but cannot be kept: ") + error.what());
  }
  return contents;
}

Model load_pretrained(const HubNetwork& network, const Observer& observer) {
  Model model = timm_model(network.architecture(), from_safetensors(hub_file(network, observer)).tensors);
  model.credit = "timm/" + network.name +
                 " (Apache-2.0), which learnt from ImageNet, whose terms allow only non-commercial research";
  return model;
}

}  // namespace snug
