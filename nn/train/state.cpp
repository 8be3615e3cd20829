#include <cmath>

#include <nlohmann/json.hpp>

#include <snug/nn/train/state.hpp>

namespace snug {

// JSON has no number for infinity or NaN, so they are text.
double State::number(double value) const {
  if (restores_) return node_->is_string() ? std::stod(node_->get<std::string>()) : node_->get<double>();
  *node_ = std::isfinite(value) ? nlohmann::json(value) : nlohmann::json(std::to_string(value));
  return value;
}

void State::tensor(Tensor& value) const {
  if (restores_) {
    value = is_null() ? Tensor() : tensors_->at(*node_);
  } else if (value) {
    *node_ = tensors_->emplace(*prefix_ + std::to_string(tensors_->size()), value).first->first;
  }
}

State State::member(const std::string& name) const {
  return {restores_ ? node_->at(name) : (*node_)[name], *tensors_, *prefix_, restores_};
}

State State::item(std::size_t index) const { return {(*node_)[index], *tensors_, *prefix_, restores_}; }
bool State::is_null() const { return node_->is_null(); }
bool State::has(const std::string& name) const { return node_->contains(name); }
std::size_t State::size() const { return node_->size(); }

std::vector<std::string> State::names() const {
  std::vector<std::string> all;
  for (const auto& entry : node_->items()) all.push_back(entry.key());
  return all;
}

}  // namespace snug
