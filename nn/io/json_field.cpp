#include <algorithm>

#include <snug/nn/io/json_field.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int unbounded = std::numeric_limits<int>::max();
constexpr std::size_t longest_quote = 60;  // characters of a bad value that a message repeats

std::string range_text(int lowest, int highest) {
  if (lowest == highest) return std::to_string(lowest);
  if (highest == unbounded) return "at least " + std::to_string(lowest);
  return std::to_string(lowest) + " to " + std::to_string(highest);
}

}  // namespace

void JsonField::refuse(const std::string& expected) const {
  const std::string found = to_text(*value_);
  fail<InputError>(path_.empty() ? "the JSON" : "'" + path_ + "'", " must be ", expected, ", got ",
                   found.size() <= longest_quote ? found : std::string("a long ") + value_->type_name());
}

JsonField JsonField::operator[](const std::string& key) const {
  if (!value_->is_object()) refuse("an object");
  const auto found = value_->find(key);
  if (found == value_->end()) fail<InputError>("'", path_to(key), "' is missing");
  return JsonField(*found, path_to(key));
}

std::vector<JsonField> JsonField::items(int minimum, int maximum) const {
  if (!value_->is_array()) refuse("a list");
  if (std::ssize(*value_) < minimum || std::ssize(*value_) > maximum)
    refuse("a list of " + range_text(minimum, maximum) + " items");
  std::vector<JsonField> all;
  for (const Json& item : *value_) all.emplace_back(item, path_ + '[' + std::to_string(all.size()) + ']');
  return all;
}

std::vector<JsonField> JsonField::optional_items(const std::string& key) const {
  return has(key) ? (*this)[key].items() : std::vector<JsonField>();
}

std::vector<std::string> JsonField::keys() const {
  if (!value_->is_object()) refuse("an object");
  std::vector<std::string> all;
  for (const auto& member : value_->items()) all.push_back(member.key());
  return all;
}

bool JsonField::boolean() const {
  if (!value_->is_boolean()) refuse("true or false");
  return value_->get<bool>();
}

std::string JsonField::text() const {
  if (!value_->is_string()) refuse("a string");
  return value_->get<std::string>();
}

double JsonField::number(double lowest) const {
  if (!value_->is_number()) refuse("a number");
  if (value_->get<double>() < lowest) refuse("at least " + to_text(lowest));
  return value_->get<double>();
}

int JsonField::whole_number(int lowest, int highest) const {
  if (!value_->is_number_integer()) refuse("a whole number");
  const auto exact = value_->get<double>();  // as an int, a large one would wrap
  if (exact > highest) refuse("at most " + std::to_string(highest));
  if (exact < lowest) refuse(range_text(lowest, highest));
  return value_->get<int>();
}

int JsonField::one_of(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) refuse("one of " + to_text(names));
  return static_cast<int>(found - names.begin());
}

}  // namespace snug
