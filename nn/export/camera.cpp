#include <cmath>

#include <snug/nn/export/camera.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// As in nn/export/c/frame.h: of a frame, and of that frame once it is scaled.
constexpr int max_side = 8000;

char rounded(double byte) { return static_cast<char>(std::lround(byte)); }

void append_rgb565(std::string& frame, const std::uint8_t* rgb, bool high_byte_first) {
  const auto scaled = [](int byte, int largest) { return (byte * largest + 127) / 255; };
  const int bits = scaled(rgb[0], 31) << 11 | scaled(rgb[1], 63) << 5 | scaled(rgb[2], 31);
  frame += static_cast<char>(high_byte_first ? bits >> 8 : bits);
  frame += static_cast<char>(high_byte_first ? bits : bits >> 8);
}

/// Two pixels, by BT.601: Y goes from 16 to 235, and U and V from 16 to 240.
void append_yuyv(std::string& frame, const std::uint8_t* rgb) {
  const auto luma = [](const std::uint8_t* p) { return 0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2]; };
  const double left = luma(rgb), right = luma(rgb + 3);
  const double blue = (rgb[2] - left + rgb[5] - right) / 2, red = (rgb[0] - left + rgb[3] - right) / 2;
  frame += {rounded(16 + left * 219 / 255), rounded(128 + blue / 1.772 * 224 / 255),
            rounded(16 + right * 219 / 255), rounded(128 + red / 1.402 * 224 / 255)};
}

}  // namespace

int Camera::frame_bytes() const {
  return width * height * (format == FrameFormat::grey ? 1 : format == FrameFormat::rgb888 ? 3 : 2);
}

std::string to_string(const Camera& camera) {
  return std::to_string(camera.width) + 'x' + std::to_string(camera.height) + ':' +
         frame_format_names[static_cast<int>(camera.format)];
}

void require_valid(const Camera& camera) {
  if (std::min(camera.width, camera.height) < 1 || std::max(camera.width, camera.height) > max_side)
    fail<InputError>("a frame's sides must be 1 to ", max_side, ", got ", to_string(camera));
  if (camera.format == FrameFormat::yuyv && camera.width % 2 != 0)
    fail<InputError>("yuyv holds pixels in pairs, so its width must be even, got ", to_string(camera));
}

void require_readable(const Camera& camera, const Task& task) {
  require_valid(camera);
  if (task.text) fail<InputError>("a language model takes no frames from a camera");
  if (task.input.framing.front_end)
    fail<InputError>("a model for sound or sensors takes no frames from a camera");
  const InputShape& input = task.input;
  const std::string name = "the camera " + to_string(camera);
  if (input.channels != 1 && input.channels != 3)
    fail<InputError>(name, " cannot give the ", input.channels, " channels that this model takes");
  const double scale = std::max(1.0 * input.height / camera.height, 1.0 * input.width / camera.width);
  if (input.framing.frame == Frame::crop && scale * std::max(camera.width, camera.height) > max_side - 1)
    fail<InputError>(name, " has frames that are too long to scale to ", input);
}

std::string frame_of(const Picture& scene, const Camera& camera) {
  const int channels = camera.format == FrameFormat::grey ? 1 : 3;
  const std::vector<std::uint8_t> pixels = fit_picture(scene, {camera.height, camera.width, channels}).pixels;
  if (camera.format == FrameFormat::grey || camera.format == FrameFormat::rgb888)
    return {pixels.begin(), pixels.end()};
  std::string frame;
  if (camera.format == FrameFormat::yuyv) {
    for (std::size_t i = 0; i + 6 <= pixels.size(); i += 6) append_yuyv(frame, &pixels[i]);
  } else {
    for (std::size_t i = 0; i < pixels.size(); i += 3)
      append_rgb565(frame, &pixels[i], camera.format == FrameFormat::rgb565_be);
  }
  return frame;
}

}  // namespace snug
