#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#include <stb_image.h>

#include <cmath>
#include <map>

#include "report/markup/markup.hpp"
#include "report/svg/colors.hpp"
#include "report/svg/line_chart.hpp"
#include "tests/report/support.hpp"

namespace jetpinn::test {
namespace {

using report::color_at;
using report::Palette;

/// The first picture of an SVG.
class Image {
 public:
  explicit Image(const std::string& svg) {
    const std::string address = Xml::attribute(Xml(svg).all("image").at(0), "href");
    const std::string png = from_base64(address.substr(address.find(',') + 1));
    stbi_uc* bytes =
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()),
                              static_cast<int>(png.size()), &width_, &height_, nullptr, 4);
    if (bytes == nullptr) throw std::runtime_error("no PNG");
    pixels_.assign(bytes, bytes + 4 * width_ * height_);
    stbi_image_free(bytes);
  }

  /// By the shares of the way to the right and up. Nothing where it is clear.
  std::optional<report::Rgb> at(double right, double up) const {
    const long k =
        std::lround((1 - up) * (height_ - 1)) * width_ + std::lround(right * (width_ - 1));
    if (pixels_[4 * k + 3] == 0) return std::nullopt;
    return report::Rgb{pixels_[4 * k], pixels_[4 * k + 1], pixels_[4 * k + 2]};
  }

 private:
  int width_ = 0;
  int height_ = 0;
  std::vector<stbi_uc> pixels_;
};

TEST(Markup, TextStaysText) {
  using report::escaped;
  EXPECT_EQ(escaped("<a href=\"x\">&'"), "&#60;a href=&#34;x&#34;&#62;&#38;&#39;");
  EXPECT_EQ(escaped("é²😀\n"), "é²😀\n");
  EXPECT_EQ(escaped(std::string("a\0\x1b\x7f", 4)), "a\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(escaped("caf\xe9<"), "caf\uFFFD&#60;");
  EXPECT_EQ(escaped("\xed\xa0\x80\xc0\xbc\xef\xbf\xbf\xe2\x82"),
            "\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(escaped("ééé", 2), "éé…");
}

TEST(Ticks, AreRoundAndTellEachOtherApart) {
  const std::vector<std::pair<report::Scale, std::string>> cases = {
      {{"x", -1, 1}, "x: −1 −0.5 0 0.5 1"},
      {{"x", 0, 0.3}, "x: 0 0.1 0.2 0.3"},
      {{"e", -2.5e-7, 2.5e-7}, "e: −2e-7 −1e-7 0 1e-7 2e-7"},
      {{"t", 1.7e9, 1.7e9 + 3600}, "t − 1700000000: 0 1000 2000 3000"},
      {{"k", 500, 4000, true}, "k: 500 1000 2000"},
      {{"loss", 1e-9, 10, true}, "loss: 1e-8 1e-6 1e-4 0.01 1"},
  };
  for (const auto& [scale, expected] : cases) {
    const report::Ticks ticks = report::ticks_of(scale, 5);
    std::string text = ticks.title + ":";
    for (const report::Ticks::Tick& tick : ticks.ticks) text += " " + tick.label;
    EXPECT_EQ(text, expected);
  }
}

TEST(LineChart, KeepsASpikeInALongSeries) {
  report::Series series{"", "red"};
  for (int k = 0; k < 100000; ++k) {
    series.x.push_back(k);
    series.y.push_back(k == 54321 ? 1 : 0);
  }
  const std::string spiked = report::draw({{"x", 0, 1e5}, "y", 0, "", {series}}).markup;
  EXPECT_LT(spiked.size(), 10000);
  EXPECT_HAS(spiked, "L281.1 32.9");  // at 54% of the width, and at the top
}

using Picture = Drawn;

TEST_F(Picture, ColoursLieWhereTheirValuesDo) {
  const Solution plane = solved(on(kSquare, "region = 'box - disk(0.5, 0.5, 0.3)'"));
  const Image signed_map(plane.plot_svg("x + 3*y"));
  EXPECT_EQ(signed_map.at(0, 0), color_at(Palette::Diverging, 0));
  EXPECT_EQ(signed_map.at(1, 1), color_at(Palette::Diverging, 1));
  EXPECT_EQ(signed_map.at(0.75, 0.75), std::nullopt);
  const Image corner(plane.plot_svg("(x + 1)*(1 - y)"));
  EXPECT_EQ(corner.at(1, 0), color_at(Palette::Rising, 1));
  EXPECT_EQ(corner.at(0, 1), color_at(Palette::Rising, 0));
  // Time runs to the right.
  EXPECT_EQ(Image(solved(kHeat).plot_svg("t*(1 - x)")).at(1, 0), color_at(Palette::Rising, 1));
}

TEST_F(Picture, SuitsTheAxesOfTheQuantity) {
  struct Case {
    std::string quantity;
    std::map<std::string, double> fixed;
    std::size_t maps;
    std::string text;
  };
  const Solution solution = solved(on(kCube + "t = [0, 3]\n[parameters]\nk = [1, 1e4, 'log']"));
  const std::vector<Case> cases = {
      {"x", {}, 0, ">x</text>"},
      {"x*k", {}, 0, ">1000</text>"},
      {"x*y", {}, 1, ">y</text>"},
      {"x*t", {}, 1, ">t = 0</text>"},
      {"x*y*z", {}, 4, ">z = 0.75</text>"},
      {"x*y*t", {}, 4, ">t = 3</text>"},
      {"u", {}, 4, "k = 100"},
      {"u", {{"z", 0.5}, {"t", 1}, {"k", 7}}, 1, "z = 0.5, t = 1, k = 7"},
      {"integral(x*t, x, 0, 1)", {}, 0, ">t</text>"},
      {"x + 2", {{"x", 0.5}}, 0, "x + 2 = 2.5"},
      {"where(x*y < 5, 7, 0)", {}, 1, "It is 7 throughout."},
      {"sqrt(x*y)", {}, 1, "It is not finite at "},
      {"log(x - 2)", {}, 0, "not finite at any point"},
  };
  for (const Case& c : cases) {
    const std::string svg = solution.plot_svg(c.quantity, c.fixed);
    EXPECT_EQ(Xml(svg).all("clipPath").size(), c.maps) << c.quantity;
    EXPECT_NE(svg.find(c.text), std::string::npos) << c.quantity;
  }
}

TEST_F(Picture, RefusesWhatItCannotShow) {
  const Solution solution = solved(problem(kHeat + "[time]\nwindows = 2"), true);
  EXPECT_HAS(error_of([&] { solution.plot_svg("v"); }), "'v'");
  EXPECT_HAS(error_of([&] { solution.plot_svg("u", {{"y", 0}}); }), "the axes are x, t");
  EXPECT_HAS(error_of([&] { solution.plot_svg("u", {{"x", 2}}); }), "outside its range");
  EXPECT_HAS(error_of([&] { solution.plot_svg("u", {{"x", NAN}}); }), "outside its range");
  EXPECT_HAS(error_of([&] { solution.plot_svg("u", {{"t", 1.5}}); }), "not solved");
  EXPECT_HAS(solution.plot_svg("u"), ">not solved<");
}

}  // namespace
}  // namespace jetpinn::test
