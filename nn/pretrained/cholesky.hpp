// Solving symmetric positive definite systems, for ridge regression.
#pragma once

#include <snug/tensor/tensor.hpp>

namespace snug {

/// The inverse R of the Cholesky factor of a symmetric positive definite `matrix` A. It is lower triangular,
/// and A^-1 = R^T R. The leading k x k block of R is the same for the leading block of A.
Tensor inverse_cholesky(const Tensor& matrix);

/// A^-1 `right`, for `factor` = inverse_cholesky(A).
Tensor cholesky_solve(const Tensor& factor, const Tensor& right);

/// These positions along `axis`, in this order, as a new tensor.
Tensor select(const Tensor& tensor, int axis, std::span<const int> positions);

}  // namespace snug
