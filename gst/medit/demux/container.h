#pragma once

#include <string>

#include "medit/demux/mp4/mp4_metadata.h"

namespace medit {

/// Describes a media file's container format and the element that splits it into packets.
struct Container {
  enum class Family { quicktime, matroska, other };

  std::string path;
  Family family = Family::other;
  /// Empty for an elementary stream, which has only `parser_factory`.
  std::string demuxer_factory;
  std::string parser_factory;
  bool can_seek = false;     ///< If false, each read starts at the beginning of the file.
  Mp4Metadata mp4_metadata;  ///< Empty unless `family` is Family::quicktime.
};

/// Detects the container format of the file at `path`. Throws if the file is unreadable, has an
/// unsupported format, or is smaller than its declared size.
[[nodiscard]] Container identify_container(const std::string& path);

}  // namespace medit
