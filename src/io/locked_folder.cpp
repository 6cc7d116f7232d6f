#include "io/locked_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "jetpinn/error.hpp"

namespace jetpinn::io {

namespace fs = std::filesystem;

LockedFolder::Made::~Made() {
  // rmdir spares a folder that holds anything.
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) ::rmdir(folder->c_str());
}

LockedFolder::LockedFolder(fs::path path) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the folder's name is empty");
  make_folders();
  lock();
}

LockedFolder::LockedFolder(const fs::path& parent, const std::string& stem) {
  int number = 0;
  std::error_code ignored;  // make_folders reports it
  do {
    path_ = parent / fmt::format("{}-{}", stem, ++number);
  } while (fs::exists(path_, ignored) || !make_folders());
  lock();
}

void LockedFolder::lock() {
  const Descriptor& entry =
      lock_.emplace(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!entry.is_open()) {
    const std::string cause = std::generic_category().message(errno);
    throw RunError(fmt::format("{}: cannot open the folder: {}", path_.string(), cause));
  }
  // Some cluster file systems have no locks, which is no reason to refuse the work.
  if (::flock(entry.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    made_.folders.clear();
    throw InputError(fmt::format(
        "{}: another solve is running in this folder; wait for it or choose another folder",
        path_.string()));
  }
}

bool LockedFolder::make_folders() {
  bool is_new = false;
  fs::path folder;
  for (const fs::path& part : path_) {
    folder /= part;
    std::error_code error;
    is_new = fs::create_directory(folder, error);
    if (is_new) made_.folders.push_back(folder);
    if (error == std::errc::file_exists) {
      throw InputError(fmt::format("{}: this is a file, not a folder", folder.string()));
    }
    if (error) {
      throw RunError(
          fmt::format("{}: cannot make the folder: {}", folder.string(), error.message()));
    }
  }
  return is_new;
}

}  // namespace jetpinn::io
