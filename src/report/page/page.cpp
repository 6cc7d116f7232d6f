#include <exception>

#include "report/markup/markup.hpp"
#include "report/page/html.hpp"
#include "report/page/sections.hpp"

namespace jetpinn::report {

std::string html_page(const Subject& subject, const Record& record) {
  std::string pictures;
  try {
    pictures = picture_sections(subject, record);
  } catch (const std::exception& error) {
    pictures = section("Solution", paragraph("It could not be drawn: " + code(error.what())));
  }
  return whole_page(escaped(subject.problem.source().file.filename().string(), 200),
                    verdict_section(subject, record) + unknowns_section(subject, record) +
                        problem_section(subject, record) + pictures + history_section(record) +
                        gradients_section(record) + "<footer>Written by jetpinn " +
                        escaped(record.version) + ".</footer>\n");
}

}  // namespace jetpinn::report
