#include <cmath>

#include <fmt/format.h>

#include <snug/nas/fit/amounts.hpp>

namespace snug {

std::string format_amount(double amount, Unit unit) {
  if (unit == Unit::count) return with_commas(std::llround(amount));
  if (unit == Unit::milliseconds && amount < 1) return fmt::format("{:.4g} us", 1000 * amount);
  if (unit == Unit::milliseconds)
    return amount < 1000 ? fmt::format("{:.4g} ms", amount) : fmt::format("{:.0f} ms", amount);
  return format_bytes(amount);
}

std::string format_amount(double amount, const Resource& resource, const Device& device) {
  const bool in_kib = (resource.name == resources::flash().name && device.flash_in_kib) ||
                      (resource.name == resources::ram().name && device.ram_in_kib);
  if (!in_kib) return format_amount(amount, resource.unit);
  return amount < 0x1p20   ? fmt::format("{:.4g} KiB", amount / 0x1p10)
         : amount < 0x1p30 ? fmt::format("{:.4g} MiB", amount / 0x1p20)
                           : fmt::format("{:.4g} GiB", amount / 0x1p30);
}

}  // namespace snug
