#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace medit {

enum class StreamKind { video, audio, subtitle };

[[nodiscard]] inline const char* get_stream_kind_name(StreamKind kind) {
  return std::array{"video", "audio", "subtitle"}.at(std::to_underlying(kind));
}

/// Identifies one stream of a file.
struct StreamId {
  StreamKind kind = StreamKind::video;
  int index = 0;  ///< The zero-based index among the streams of the same `kind`.

  bool operator<(const StreamId& other) const {
    return std::pair{kind, index} < std::pair{other.kind, other.index};
  }
};

/// Holds the number of tracks of each StreamKind in a file.
struct TrackCounts {
  std::array<int, 3> counts_by_kind{};
  /// Describes each track that has no StreamKind, as a noun phrase for use in warnings.
  std::vector<std::string> unsupported_tracks;

  [[nodiscard]] int& get_count(StreamKind kind) {
    return counts_by_kind.at(std::to_underlying(kind));
  }
  [[nodiscard]] int get_count(StreamKind kind) const {
    return counts_by_kind.at(std::to_underlying(kind));
  }
};

}  // namespace medit
