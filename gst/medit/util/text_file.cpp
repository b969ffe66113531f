#include "medit/util/text_file.h"

#include <glib.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {

std::string read_unvalidated_text_file(const std::string& path, std::size_t max_bytes) {
  std::ifstream file{path, std::ios::binary};
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file && text.size() <= max_bytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (text.size() > max_bytes) {
    throw Error{ErrorCode::invalid_data, "file size exceeds the limit of {} MiB", max_bytes >> 20};
  }
  if (!file.eof()) throw Error{ErrorCode::read_failed, "cannot be read: {}", g_strerror(errno)};

  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  std::string text = read_unvalidated_text_file(path, max_bytes);
  validate_utf8(text);
  return text;
}

}  // namespace medit
