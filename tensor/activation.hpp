#pragma once

namespace snug {

enum class Activation { none, relu, sigmoid, tanh, swish };

}  // namespace snug
