#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "medit/gstutil/gst_ref.h"
#include "medit/util/error.h"

namespace medit {

/// A regular file, opened for random-access reading.
class File {
 public:
  explicit File(const std::string& path) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error) throw Error{ErrorCode::read_failed, "cannot be read: {}", error.message()};
    if (!is_regular_file(status)) throw Error{ErrorCode::read_failed, "not a regular file"};
    stream_.open(path, std::ios::binary);
    if (!stream_) throw Error{ErrorCode::read_failed, "cannot be read: {}", g_strerror(errno)};
    size_ = std::filesystem::file_size(path, error);
  }

  [[nodiscard]] std::uint64_t get_size() const { return size_; }

  /// Returns `byte_count` bytes from `offset`, padded with zeros past the end of the file.
  Bytes read_bytes(std::uint64_t offset, std::size_t byte_count) {
    Bytes bytes(byte_count);
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset));
    stream_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return bytes;
  }

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

}  // namespace medit
