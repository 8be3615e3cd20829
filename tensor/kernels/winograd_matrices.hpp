// Winograd's F(4x4, 3x3) (Lavin and Gray 2016): 16 outputs of a 3x3 convolution from 36 multiplications in
// place of 144. For a 6x6 patch d and a kernel g they are A [(G g G^T) * (B d B^T)] A^T, with * elementwise.
//
// The matrices evaluate and interpolate polynomials at 0, a, -a, b, -b and infinity. These points round less
// than the usual 1 and 2.
#pragma once

namespace snug::kernels::winograd {

constexpr int side = 4, patch = 6, points = patch * patch;

template <int Rows, int Columns>
struct Constants {
  static constexpr int rows = Rows, columns = Columns;
  float at[Rows][Columns];
};

constexpr float a = 0.75F, b = 1.5F, aa = a * a, bb = b * b;
constexpr float over_a = 1 / (2 * aa * (aa - bb)), over_b = 1 / (2 * bb * (bb - aa));

// clang-format off
constexpr Constants<patch, patch> of_input{{  // B
    {aa * bb,       0, -aa - bb,        0, 1, 0},
    {      0, -a * bb,      -bb,        a, 1, 0},
    {      0,  a * bb,      -bb,       -a, 1, 0},
    {      0, -b * aa,      -aa,        b, 1, 0},
    {      0,  b * aa,      -aa,       -b, 1, 0},
    {      0, aa * bb,        0, -aa - bb, 0, 1}}};

constexpr Constants<patch, 3> of_kernel{{  // G
    {1 / (aa * bb),           0,           0},
    {       over_a,  a * over_a, aa * over_a},
    {       over_a, -a * over_a, aa * over_a},
    {       over_b,  b * over_b, bb * over_b},
    {       over_b, -b * over_b, bb * over_b},
    {            0,           0,           1}}};

constexpr Constants<side, patch> of_output{{  // A
    {1,      1,       1,      1,       1, 0},
    {0,      a,      -a,      b,      -b, 0},
    {0,     aa,      aa,     bb,      bb, 0},
    {0, a * aa, -a * aa, b * bb, -b * bb, 1}}};
// clang-format on

}  // namespace snug::kernels::winograd
