// Reading a JSON file so that a missing or bad value is reported by its key.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include <snug/nn/io/json.hpp>

namespace snug {

/// A value in a JSON document, which must outlive it, and the path to it, such as `stages[1].widths`. Every
/// failure is an InputError that names the path.
class JsonField {
 public:
  explicit JsonField(const Json& value, std::string path = "") : value_(&value), path_(std::move(path)) {}

  const Json& json() const { return *value_; }
  bool has(const std::string& key) const { return value_->contains(key); }
  JsonField operator[](const std::string& key) const;

  /// The items of a list, of which there must be `minimum` to `maximum`.
  std::vector<JsonField> items(int minimum = 0, int maximum = std::numeric_limits<int>::max()) const;
  /// The same for the list under `key`. None if that key is absent.
  std::vector<JsonField> optional_items(const std::string& key) const;
  /// Of an object, in the order written.
  std::vector<std::string> keys() const;

  bool boolean() const;
  std::string text() const;
  double number(double lowest = -std::numeric_limits<double>::infinity()) const;
  int whole_number(int lowest = -std::numeric_limits<int>::max(),
                   int highest = std::numeric_limits<int>::max()) const;

  /// The index of this text among `names`.
  int one_of(const std::vector<std::string>& names) const;

  /// Throws "'path' must be `expected`, got ...".
  [[noreturn]] void refuse(const std::string& expected) const;

 private:
  std::string path_to(const std::string& key) const { return path_.empty() ? key : path_ + '.' + key; }

  const Json* value_;
  std::string path_;
};

}  // namespace snug
