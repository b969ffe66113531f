#pragma once

#include "medit/session/media_file_set.h"

namespace medit {

/// Returns the indices of the tracks of `stream_kind` that match `track_selection`: "all", "none",
/// or a comma-separated list of track indices and language codes. A matching track that is
/// unsupported is omitted, and the reason is appended to `warnings`. Throws if a list item matches
/// no track.
[[nodiscard]] std::vector<int> select_tracks(MediaFileSet& sources, StreamKind stream_kind,
                                             std::string_view track_selection,
                                             std::vector<std::string>& warnings);

}  // namespace medit
