#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace steady {

// An open file descriptor. Closing it, or the death of the process, frees its lock.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // For reading and writing. A new file is private to the user.
  static absl::StatusOr<File> Open(const std::string& path, bool create);

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  // False if someone else holds the lock; an error if the file system has no locks.
  absl::StatusOr<bool> TryLock() const;
  // Makes `text` the whole content.
  absl::Status Overwrite(const std::string& text) const;

 private:
  int descriptor_ = -1;
};

// Meant for settings and keys: a file over 1 MiB is an error.
absl::StatusOr<std::string> ReadFile(const std::string& path);
// The same, without white space at either end.
absl::StatusOr<std::string> ReadTrimmed(const std::string& path);
bool FileExists(const std::string& path);
// Full paths; none if the folder cannot be read.
std::vector<std::string> ListFolder(const std::string& path);
// Like `mkdir -p`, with mode 0700.
absl::Status MakePrivateFolder(const std::string& path);

// Each create keeps a marker open until the process ends, and 1,024 is a common soft limit.
void RaiseOpenFileLimit();

}  // namespace steady
