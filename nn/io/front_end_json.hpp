// A front end as JSON, in models, architectures and exports. docs/formats.md describes it.
#pragma once

#include <snug/data/signal/front_end.hpp>
#include <snug/nn/io/json_field.hpp>

namespace snug {

Json front_end_to_json(const FrontEnd& front_end);
/// Throws an InputError unless it is valid.
FrontEnd front_end_from_json(const JsonField& field);

/// `front_end_to_json` with all else that it takes to compute the same features without snug.
Json front_end_recipe(const FrontEnd& front_end);

}  // namespace snug
