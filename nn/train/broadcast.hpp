// JSON from rank 0 to all ranks.
#pragma once

#include <snug/nn/io/json.hpp>
#include <snug/nn/ranks.hpp>

namespace snug {

/// The leader calls `make`, alone, and every rank gets the result.
inline Json json_from_leader(const std::function<Json()>& make) {
  return Json::parse(from_leader([&] { return to_text(make()); }));
}

}  // namespace snug
