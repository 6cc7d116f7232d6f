#include "report/markup/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/locale/utf.hpp>
#include <cmath>

namespace jetpinn::report {
namespace {

namespace utf = boost::locale::utf;

bool is_printable(utf::code_point code) {
  if (code < 0x20) return code == '\t' || code == '\n' || code == '\r';
  if (code >= 0x7F && code < 0xA0) return false;
  return code != 0xFFFE && code != 0xFFFF && utf::is_valid_codepoint(code);
}

}  // namespace

std::string escaped(std::string_view text, std::size_t most) {
  std::string result;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == most) return result + "…";
    auto next = text.begin();
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const std::size_t size = utf::is_valid_codepoint(code) ? next - text.begin() : 1;
    if (!is_printable(code)) {
      result += "\uFFFD";
    } else if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\'') {
      result += fmt::format("&#{};", code);
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return result;
}

std::string base64(std::string_view bytes) {
  namespace codec = boost::beast::detail::base64;
  std::string text(codec::encoded_size(bytes.size()), '\0');
  codec::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string number(double value, int digits) {
  if (std::isnan(value)) return "NaN";
  std::string text = fmt::format("{:.{}g}", value + 0.0, digits);
  const std::size_t mark = text.find('e');
  if (mark == std::string::npos) return text;
  return text.substr(0, mark + 1) + std::to_string(std::stoi(text.substr(mark + 1)));
}

std::string number_in(double value, double length) {
  const double hidden = std::log10(std::fmax(std::abs(value / length), 1));
  return number(value, static_cast<int>(std::fmin(6 + hidden, 17)));
}

}  // namespace jetpinn::report
