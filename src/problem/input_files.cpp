#include "problem/input_files.hpp"

#include <fmt/core.h>

#include <system_error>

#include "io/files.hpp"

namespace jetpinn::problem {

io::CsvTable InputFiles::read_and_keep(const expr::Text& name, const io::CsvRequest& request) {
  if (!copies_.contains(name.content)) copies_.emplace(name.content, bytes_of(name));
  return io::parse_csv(copies_.at(name.content), label(name.content), request);
}

io::CsvTable InputFiles::read(const expr::Text& name, const io::CsvRequest& request) {
  return io::parse_csv(bytes_of(name), label(name.content), request);
}

std::string InputFiles::bytes_of(const expr::Text& name) {
  if (name.content.empty()) name.origin.fail("the file's name is empty");
  if (is_stored_) {
    name.origin.fail(fmt::format("the model holds no copy of the file {}", name.content));
  }
  const std::filesystem::path path = folder_ / name.content;
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) {
    name.origin.fail(fmt::format("the file {} does not exist", path.string()));
  }
  opened_.emplace(name.content, path);
  return io::read_file(path, io::kLargestCsv);
}

}  // namespace jetpinn::problem
