#pragma once

namespace snug {

/// What a search space or a named model builds a graph for.
enum class Purpose {
  proxy,      // a search with weights shared between candidates
  inference,  // the network that is costed and shipped
  training,   // that network, with drop-path and an auxiliary classifier for recipes that use them
};

}  // namespace snug
