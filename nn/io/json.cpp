#include <limits>

#include <snug/nn/io/json_field.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

void require_shallow(std::string_view text, int max_keys) {
  constexpr std::size_t deepest = 32;
  std::vector<int> keys{0};  // of each open bracket
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quoted && c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '{' || c == '[') keys.push_back(0);
    if ((c == '}' || c == ']') && keys.size() > 1) keys.pop_back();
    if (keys.size() > deepest + 1)
      fail<InputError>("its JSON is nested over the limit of ", deepest, " levels");
    if (c == ':' && ++keys.back() > max_keys)
      fail<InputError>("a JSON object is over the limit of ", max_keys, " keys");
  }
}

Json parse_json(std::string_view text) {
  require_shallow(text, 1000);
  return Json::parse(text);
}

int whole_number(const Json& value) {
  if (!value.is_number_integer() || std::abs(value.get<double>()) > std::numeric_limits<int>::max()) {
    fail<InputError>("expected a whole number, got ",
                     value.is_primitive() ? value.dump() : value.type_name());
  }
  return value.get<int>();
}

void require_format(const Json& file, const char* format, int newest_version) {
  if (!file.contains("format") || file["format"] != format) fail<InputError>("not a ", format, " file");
  if (const int version = JsonField(file)["version"].whole_number();
      version < 1 || version > newest_version) {
    fail<InputError>(format, " version ", version, " is unknown: this snug reads up to version ",
                     newest_version);
  }
}

void require_format(const TensorFile& file, const char* format, int newest_version) {
  Json about = file.metadata.contains("version") ? Json{{"version", parse_json(file.metadata.at("version"))}}
                                                 : Json::object();
  if (file.metadata.contains("format")) about["format"] = file.metadata.at("format");
  require_format(about, format, newest_version);
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace snug
