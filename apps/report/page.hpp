#pragma once

#include <filesystem>

#include <snug/nn/io/json.hpp>

namespace snug {

/// One HTML page, with no script and no link, from `record` and whichever other files the folder has.
std::string report_page(const std::filesystem::path& folder, const Json& record);

}  // namespace snug
