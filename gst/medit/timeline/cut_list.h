#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "medit/timeline/time_spec.h"
#include "medit/util/json/json.h"

namespace medit {

struct Cut {
  int number = 0;  ///< The one-based index of the cut in its list.
  TimeSpec start;
  TimeSpec end;
  std::string rationale;
  /// The path of this cut's source video, or empty for the default source.
  std::string source_path;
  /// The start timecode of this cut's source, if the list declares one for this cut.
  std::optional<Time> start_timecode;
  std::optional<Json> extra_fields;  ///< Unrecognised JSON members, which conversion preserves.
};

struct CutList {
  static constexpr std::size_t kMaxFileBytes = 16 << 20;
  static constexpr std::size_t kMaxCutCount = 100'000;

  std::string path;  ///< The path of the list, which prefixes its error messages.
  std::vector<Cut> cuts;
  std::optional<FrameRate> timecode_rate;
  /// The timecode of the first frame of every source, if declared or overridden.
  std::optional<TimeSpec> start_timecode;
  /// Whether a video editing application exported the list. Its times are then relative to each
  /// source's embedded timecode, and its paths can refer to another machine.
  bool is_timeline = false;
  /// Whether a model generated the list. An invalid cut is then skipped with a warning instead of
  /// raising an error.
  bool is_prediction = false;
  /// The cut number and JSON value of each cut of a prediction that failed to parse.
  std::vector<std::pair<int, Json>> unparsed_cuts;
  std::optional<Json> extra_fields;
  std::vector<std::string> warnings;
  /// The timeline features that a cut list cannot represent, such as "line 9: a dissolve".
  std::vector<std::string> unsupported_features;

  /// Returns the message prefix for `cut_number`, such as "edit.json: cut 3".
  [[nodiscard]] std::string format_location(int cut_number) const;
};

/// User options that override the values in a cut list.
struct CutListOptions {
  std::string timecode_rate;
  std::string start_timecode;
  bool flatten = false;        ///< Reports unsupported features as warnings instead of an error.
  bool is_prediction = false;  ///< Treats the list as a prediction even if it has no "model".
};

[[nodiscard]] std::string read_cut_list_text(const std::string& path);

/// Parses `text` as JSON, OpenTimelineIO, EDL or CSV. The extension of `path` selects the format,
/// or else the content does. Relative sources are resolved against the directory of `path`.
[[nodiscard]] CutList parse_cut_list(std::string_view text, const std::string& path,
                                     const CutListOptions& options = {});

/// Reads a cut list as parse_cut_list() does, from the parsed JSON `document`.
[[nodiscard]] CutList parse_cut_list_document(const Json& document, const std::string& path,
                                              const CutListOptions& options = {});

/// Returns the path of the source of `cut`, or `default_source_path` if it has none. If a
/// timeline's source does not exist, its file name is matched against `default_source_path`, then
/// against the directory of `cut_list`.
[[nodiscard]] std::string resolve_source_path(const CutList& cut_list, const Cut& cut,
                                              const std::string& default_source_path);

/// Throws an error that lists `cut_list.unsupported_features`, unless there are none.
void reject_unsupported_features(const CutList& cut_list);

}  // namespace medit
