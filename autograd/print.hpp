#pragma once

#include <snug/autograd/variable.hpp>
#include <snug/tensor/print.hpp>

namespace snug {

/// Prints the variable's value.
inline std::ostream& operator<<(std::ostream& out, const Variable& x) { return out << x.value(); }

}  // namespace snug
