#include "report/svg/raster.hpp"

#include <algorithm>
#include <cstddef>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include "jetpinn/error.hpp"
#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

constexpr int kLevels = 255;  // odd, so that zero has a colour of its own

double mean_around(const Raster& raster, int row, int column) {
  double sum = 0;
  int count = 0;
  for (int i = std::max(row - 1, 0); i <= std::min(row + 1, raster.height - 1); ++i) {
    for (int j = std::max(column - 1, 0); j <= std::min(column + 1, raster.width - 1); ++j) {
      const double value = raster.values[i * raster.width + j];
      if (!is_drawable(value)) continue;
      sum += value;
      ++count;
    }
  }
  return count > 0 ? sum / count : NAN;
}

}  // namespace

std::string png_address(const Raster& raster, const ColorScale& colors) {
  std::array<Rgb, kLevels> levels{};
  for (int k = 0; k < kLevels; ++k) levels[k] = color_at(colors.palette, k / (kLevels - 1.0));
  const int channels = std::ranges::all_of(raster.values, is_drawable) ? 3 : 4;
  std::vector<std::uint8_t> pixels(raster.values.size() * channels);
  std::uint8_t* pixel = pixels.data();
  for (int row = raster.height - 1; row >= 0; --row) {
    for (int column = 0; column < raster.width; ++column, pixel += channels) {
      const double value = raster.values[row * raster.width + column];
      if (!is_drawable(value)) continue;
      std::ranges::copy(levels[std::lround(colors.scale.share(value) * (kLevels - 1))], pixel);
      if (channels == 4) pixel[3] = 0xFF;
    }
  }
  std::string png;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  };
  if (!stbi_write_png_to_func(append, &png, raster.width, raster.height, channels, pixels.data(),
                              raster.width * channels)) {
    throw RunError("there is no memory for a picture");
  }
  return "data:image/png;base64," + base64(png);
}

void bleed(Raster& raster, const std::vector<bool>& outside) {
  for (int pass = 0; pass < 3; ++pass) {
    const Raster before = raster;
    for (int k = 0; k < raster.width * raster.height; ++k) {
      if (!outside[k] || is_drawable(before.values[k])) continue;
      raster.values[k] = mean_around(before, k / raster.width, k % raster.width);
    }
  }
}

}  // namespace jetpinn::report
