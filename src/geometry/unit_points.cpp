#include "geometry/unit_points.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <bit>
#include <boost/random/sobol.hpp>
#include <vector>

#include "expr/partial.hpp"

namespace jetpinn::geometry {
namespace {

constexpr int kSobolLevels = 48;  // for 2^48 points

double to_unit(std::uint64_t bits) {
  return (static_cast<double>(static_cast<std::int64_t>(bits >> 12)) + 0.5) * 0x1p-52;
}

using DirectionNumbers = std::array<std::uint64_t, kSobolLevels>;

// In Gray-code order, point 2^(k+1) - 1 is direction number k. Boost's engine starts at point 1.
const DirectionNumbers& direction_numbers(int dimension) {
  static const std::vector<DirectionNumbers> table = [] {
    std::vector<DirectionNumbers> numbers(expr::kMaxAxes);
    boost::random::sobol engine(numbers.size());
    for (int level = 0; level < kSobolLevels; ++level) {
      engine.seed((std::uint64_t{2} << level) - 2);
      for (DirectionNumbers& row : numbers) row[level] = engine();
    }
    return numbers;
  }();
  return table[dimension];
}

}  // namespace

void Random::refill() {
  const auto block = r123::Philox4x64()({{blocks_++, batch_, 0, 0}}, {{key_[0], key_[1]}});
  std::copy(block.begin(), block.end(), block_.begin());
  used_ = 0;
}

double Random::uniform() { return to_unit(bits()); }

UnitCoordinate::UnitCoordinate(Method method, int dimension, Random& random)
    : method_(method), dimension_(dimension), state_(random.bits()) {}

void UnitCoordinate::fill(std::span<double> values, Random& random) {
  if (method_ == Method::Random) {
    for (double& value : values) value = random.uniform();
  } else if (method_ == Method::Sobol) {
    const DirectionNumbers& numbers = direction_numbers(dimension_);
    for (double& value : values) {
      value = to_unit(state_);
      state_ ^= numbers[std::countr_zero(++index_)];
    }
  } else {
    // One value in each stratum, shuffled as they are made.
    const double width = 1 / static_cast<double>(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto stratum = static_cast<double>(i);
      const auto other = std::min(i, static_cast<std::size_t>(random.uniform() * (stratum + 1)));
      values[i] = values[other];
      values[other] = (stratum + random.uniform()) * width;
    }
  }
}

}  // namespace jetpinn::geometry
