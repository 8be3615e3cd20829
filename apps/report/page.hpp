#pragma once

#include <filesystem>

#include <snug/nn/io/json.hpp>

namespace snug {

/// A folder's run.json. Refuses another format, or a newer version.
Json read_record(const std::filesystem::path& folder);

/// One HTML page, with no script and no link, from `record` and whichever other files the folder has.
std::string report_page(const std::filesystem::path& folder, const Json& record);

}  // namespace snug
