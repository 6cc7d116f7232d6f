#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "io/descriptor.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::io {
namespace {

namespace fs = std::filesystem;

std::string failure(const fs::path& file, std::string_view verb) {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: cannot {} the file: {}", file.string(), verb, cause);
}

bool write_new_file(const fs::path& file, std::string_view bytes) {
  Descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!out.is_open()) return false;
  while (!bytes.empty()) {
    const ssize_t written = ::write(out.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return ::fsync(out.number()) == 0 && out.close();
}

/// Makes a rename survive a power loss. EINVAL says that the file system has no such operation.
bool sync_folder_of(const fs::path& file) {
  const fs::path folder = file.parent_path() / ".";
  const Descriptor entry(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return entry.is_open() && (::fsync(entry.number()) == 0 || errno == EINVAL);
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
  const Descriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!in.is_open()) throw InputError(failure(file, "read"));
  std::string bytes;
  std::array<char, 65536> block{};
  while (const ssize_t count = ::read(in.number(), block.data(), block.size())) {
    if (count < 0 && errno != EINTR) throw InputError(failure(file, "read"));
    if (count > 0) bytes.append(block.data(), count);
    if (bytes.size() > limit) {
      throw InputError(
          fmt::format("{}: the file is larger than {} MiB", file.string(), limit >> 20));
    }
  }
  return bytes;
}

void write_file(const fs::path& file, std::string_view bytes) {
  const fs::path temporary = file.parent_path() / ("." + file.filename().string() + ".partial");
  ::unlink(temporary.c_str());  // a killed run may have left one
  if (write_new_file(temporary, bytes) && std::rename(temporary.c_str(), file.c_str()) == 0 &&
      sync_folder_of(file)) {
    return;
  }
  const std::string message = failure(file, "write");
  ::unlink(temporary.c_str());
  throw RunError(message);
}

}  // namespace jetpinn::io
