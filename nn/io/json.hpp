#pragma once

#include <nlohmann/json.hpp>

#include <snug/nn/graph/graph.hpp>
#include <snug/nn/io/safetensors.hpp>

namespace snug {

/// Keeps keys in the order written, so that files read well.
using Json = nlohmann::ordered_json;

/// Refuses nesting that would overflow the stack of whatever walks it, and objects with over `max_keys`.
void require_shallow(std::string_view text, int max_keys = 10'000'000);
/// Within those limits, with few enough keys for the linear search of an ordered object.
Json parse_json(std::string_view text);

/// A JSON number that must be an int. The library would wrap or round any other.
int whole_number(const Json& value);

/// Refuses a file whose "format" is another, or whose "version" this release does not know.
void require_format(const Json& file, const char* format, int newest_version);
/// The same by its metadata.
void require_format(const TensorFile& file, const char* format, int newest_version);

/// Text that is not UTF-8 becomes U+FFFD, where the library would throw.
std::string to_text(const Json& json, int indent = -1);

Json graph_to_json(const Graph& graph);
/// Checks every layer as building it would.
Graph graph_from_json(const Json& json);

}  // namespace snug
