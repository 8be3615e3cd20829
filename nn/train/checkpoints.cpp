#include <snug/data/images.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/train/checkpoints.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-checkpoint";
constexpr int version = 1;

std::string checksum_of_file(const TensorFile& file) {
  std::vector<std::uint32_t> parts{checksum(file.metadata.at("state"))};
  for (const auto& [name, view] : file.tensors) {
    const Tensor tensor = view.contiguous();
    parts.push_back(checksum({reinterpret_cast<const char*>(tensor.data()), tensor.values().size_bytes()}));
  }
  return std::to_string(checksum_of(parts));
}

}  // namespace

Checkpoints::Checkpoints(Stopwatch& clock, std::function<bool()> due,
                         std::function<void(const TensorFile&)> write)
    : clock_(clock),
      due_(std::move(due)),
      write_(std::move(write)),
      earlier_(std::make_unique<nlohmann::json>()) {}

Checkpoints::~Checkpoints() = default;

void Checkpoints::restore(std::string_view bytes) {
  TensorFile file = from_safetensors(bytes);
  require_format(file, format, version);
  const std::string& state = file.metadata["state"];
  if (file.metadata["checksum"] != checksum_of_file(file)) fail<InputError>("damaged: its checksum is wrong");
  require_shallow(state);
  *earlier_ = nlohmann::json::parse(state);
  earlier_tensors_ = std::move(file.tensors);
  clock_.add(earlier_->at("seconds"));
}

void Checkpoints::save() {
  nlohmann::json state{{"seconds", clock_.seconds()}};
  TensorFile file{{}, {{"format", format}, {"version", std::to_string(version)}}};
  for (const auto& [path, keep] : running_) keep(State(state[path], file.tensors, path, false));
  file.metadata["state"] = state.dump();
  file.metadata["checksum"] = checksum_of_file(file);
  write_(file);
}

Checkpoints::Loop::Loop(Checkpoints* checkpoints, const std::string& name, Keep keep)
    : checkpoints_(checkpoints) {
  if (!checkpoints) return;
  auto& running = checkpoints->running_;
  const std::string path = (running.empty() ? "" : running.back().first) + name + "/";
  if (nlohmann::json& earlier = *checkpoints->earlier_; earlier.contains(path)) {
    keep(State(earlier[path], checkpoints->earlier_tensors_, path, true));
    earlier.erase(path);
  }
  // Only the loops inside this one can still want theirs.
  std::erase_if(checkpoints->earlier_tensors_, [&](const auto& entry) {
    return !entry.first.starts_with(path) || entry.first.find('/', path.size()) == std::string::npos;
  });
  running.emplace_back(path, std::move(keep));
}

Checkpoints::Loop::~Loop() {
  if (checkpoints_) checkpoints_->running_.pop_back();
}

void Checkpoints::Loop::offer() const {
  if (checkpoints_ && checkpoints_->due_()) checkpoints_->save();
}

}  // namespace snug
