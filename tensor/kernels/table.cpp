// Compiled once for each instruction set (see cmake/kernels.cmake). It exports the table and nothing else.
#include <snug/tensor/kernels/convolution.hpp>
#include <snug/tensor/kernels/gating.hpp>
#include <snug/tensor/kernels/inference.hpp>
#include <snug/tensor/kernels/packed.hpp>
#include <snug/tensor/kernels/pooling.hpp>
#include <snug/tensor/kernels/recurrent.hpp>
#include <snug/tensor/kernels/softmax.hpp>
#include <snug/tensor/kernels/updates.hpp>

namespace snug::SNUG_TARGET {

extern const Table table;
constinit const Table table{
    .name = SNUG_TARGET_NAME,
    .lanes = lanes,
    .tiling = FloatFormat::tiling,
    .infer = infer,
    .product = gemm,
    .add_dot_products = add_dot_products,
    .panel_columns = panel_columns,
    .has_pairs = HasPairs<Vec>,
    .pack = pack,
    .multiply_packed = multiply_packed,
    .convolve = convolve,
    .convolve_backward = convolve_backward,
    .add_term = add_term,
    .add_term_backward = add_term_backward,
    .multiply_plane = multiply_plane,
    .multiply_plane_backward = multiply_plane_backward,
    .plane_mean = plane_mean,
    .plane_mean_backward = plane_mean_backward,
    .add_moments = add_moments,
    .add_gradient_moments = add_gradient_moments,
    .activate = activate,
    .activate_backward = activate_backward,
    .log_softmax = log_softmax,
    .softmax = softmax,
    .cross_entropy = cross_entropy,
    .add_scaled = add_scaled,
    .highway = highway,
    .highway_backward = highway_backward,
    .lstm = lstm,
    .lstm_backward = lstm_backward,
    .sum_of_squares = sum_of_squares,
    .sgd = sgd,
    .adam = adam,
};

}  // namespace snug::SNUG_TARGET
