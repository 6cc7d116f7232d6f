#include "report/page/html.hpp"

#include <fmt/format.h>

#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

constexpr const char* kStyle = R"(
:root{color-scheme:light dark;--ground:#fff;--ink:#1d232b;--soft:#5a6472;--rule:#dce1e7;
--well:#f4f6f8;--good:#17753c;--bad:#b8261b;--open:#8a5a00}
@media (prefers-color-scheme:dark){:root{--ground:#14181d;--ink:#e2e6eb;--soft:#9aa5b2;
--rule:#313943;--well:#1d232a;--good:#5ccb86;--bad:#ff8577;--open:#e8b653}}
body{margin:0;background:var(--ground);color:var(--ink);overflow-wrap:break-word;
font:15px/1.5 system-ui,Helvetica,Arial,sans-serif}
main{max-width:1020px;margin:auto;padding:8px 16px 24px}
h1{font-size:1.3em;margin:.6em 0}
h2{font-size:1.15em;margin:1.8em 0 .6em;padding-bottom:.25em;border-bottom:1px solid var(--rule)}
p,ol{margin:.5em 0}
code,pre{font:.9em/1.45 ui-monospace,Menlo,Consolas,monospace}
pre{background:var(--well);padding:12px;border-radius:6px;overflow:auto;max-height:32em}
summary{cursor:pointer;color:var(--soft);margin:.5em 0}
.verdict{background:var(--well);border-left:8px solid var(--tone);border-radius:6px;padding:8px 16px}
.verdict h2{border:0;margin:0;padding:0;font-size:1.7em;color:var(--tone)}
.good{--tone:var(--good)}.bad{--tone:var(--bad)}.open{--tone:var(--open)}
b.bad{color:var(--bad)}
dl{display:grid;grid-template-columns:fit-content(35%) minmax(0,1fr);gap:2px 16px;margin:.6em 0}
dt,th,small,footer{color:var(--soft)}dd{margin:0}
.table{overflow-x:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{text-align:left;vertical-align:baseline;padding:4px 18px 4px 0;
border-bottom:1px solid var(--rule)}
th{font-weight:400}
.gallery,.wide div{display:grid;gap:12px 20px;
grid-template-columns:repeat(auto-fill,minmax(min(100%,340px),1fr))}
figure{margin:0}.wide{grid-column:1/-1}
figcaption small{font-size:.9em;margin-left:.5em}
svg{display:block;width:100%;max-width:560px}
footer{margin-top:2em;font-size:.9em}
@media (max-width:480px){table{font-size:.9em}th,td{padding-right:10px}}
@media print{figure{break-inside:avoid}}
)";

std::string row_of(const Cells& cells, const char* tag) {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += fmt::format("<{0}>{1}</{0}>", tag, cell);
  return row + "</tr>\n";
}

}  // namespace

std::string code(const std::string& text, std::size_t most) {
  return "<code>" + escaped(text, most) + "</code>";
}

std::string paragraph(const std::string& content) { return "<p>" + content + "</p>\n"; }

std::string section(const std::string& heading, const std::string& content) {
  return content.empty() ? ""
                         : fmt::format("<section><h2>{}</h2>\n{}</section>\n", heading, content);
}

std::string details(const std::string& summary, const std::string& content, bool is_open) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n",
                     is_open ? " open=\"\"" : "", summary, content);
}

std::string table(const Cells& headings, const std::vector<Cells>& rows) {
  std::string markup = "<div class=\"table\"><table>\n" + row_of(headings, "th");
  for (const Cells& row : rows) markup += row_of(row, "td");
  return markup + "</table></div>\n";
}

std::string facts(const std::vector<Cells>& rows) {
  std::string markup = "<dl>\n";
  for (const Cells& row : rows) markup += fmt::format("<dt>{}</dt><dd>{}</dd>\n", row[0], row[1]);
  return markup + "</dl>\n";
}

std::string omission(std::size_t count, std::size_t shown, const char* things) {
  if (count <= shown) return "";
  return paragraph(fmt::format("<small>{} of the {} {} are shown.</small>", shown, count, things));
}

std::string gallery(const std::vector<Figure>& figures) {
  std::string markup;
  for (const Figure& figure : figures) {
    markup += fmt::format("<figure{}><figcaption><b>{}</b> <small>{}</small></figcaption><div>\n",
                          figure.panels.size() > 1 ? " class=\"wide\"" : "",
                          escaped(figure.title, 120), escaped(figure.note, 400));
    for (const Panel& panel : figure.panels) markup += element_of(panel, figure.title);
    markup += "</div></figure>\n";
  }
  return markup.empty() ? "" : "<div class=\"gallery\">\n" + markup + "</div>\n";
}

std::string whole_page(const std::string& title, const std::string& body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\"/>\n"
      "<title>{0}</title>\n<style>{1}</style></head>\n"
      "<body><main><h1>{0}</h1>\n{2}</main></body></html>\n",
      title, kStyle, body);
}

}  // namespace jetpinn::report
