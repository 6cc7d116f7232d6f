#pragma once

// The page's building blocks. Arguments are markup unless they say otherwise.

#include <string>
#include <vector>

#include "report/svg/frame.hpp"

namespace jetpinn::report {

using Cells = std::vector<std::string>;

/// Plain text as code, cut short after `most` characters.
std::string code(const std::string& text, std::size_t most = 200);
std::string paragraph(const std::string& content);
/// Nothing if there is no content.
std::string section(const std::string& heading, const std::string& content);
std::string details(const std::string& summary, const std::string& content, bool is_open = false);
std::string table(const Cells& headings, const std::vector<Cells>& rows);
/// A label and its value in each row.
std::string facts(const std::vector<Cells>& rows);
/// "4 of the 12 fields are shown.", or nothing.
std::string omission(std::size_t count, std::size_t shown, const char* things);
std::string gallery(const std::vector<Figure>& figures);

std::string whole_page(const std::string& title, const std::string& body);

}  // namespace jetpinn::report
