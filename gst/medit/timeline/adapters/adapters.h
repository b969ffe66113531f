#pragma once

#include "medit/timeline/cut_list.h"
#include "medit/timeline/time_resolver.h"
#include "medit/util/error.h"

/// Declares the reader and the serialiser of each cut list format. Readers do not resolve
/// `Cut::source_path`, and their error messages do not include the file path.
namespace medit {

void read_json_cuts(const Json& document, CutList& cut_list);
void read_otio_cuts(const Json& document, CutList& cut_list);
void read_edl_cuts(std::string_view text, CutList& cut_list);
void read_csv_cuts(std::string_view text, CutList& cut_list);

[[nodiscard]] bool is_otio_document(const Json& document);
[[nodiscard]] bool has_edl_event(std::string_view text);

/// Returns the local path if `text` is a file: URI, and otherwise `text` unchanged.
[[nodiscard]] std::string convert_file_uri_to_path(const std::string& text);
/// Returns the warning for a timeline that has `clip_count` distinct clips without a source file.
[[nodiscard]] std::string format_missing_sources_warning(const CutList& cut_list,
                                                         std::size_t clip_count);

/// A cut list with resolved times and paths, which is the input of the serialisers.
struct ResolvedCutList {
  struct Entry {
    const Cut* cut;
    TimeRange range;  ///< The range relative to the first frame of the source.
    StartTimecode start_timecode;
    std::string source_path;  ///< `Cut::source_path` relative to the output directory, or empty.
    std::string media_path;   ///< `source_path`, or else the default source if it is known.
    std::optional<Time> media_duration;

    /// Returns the name of the clip in the imported timeline, or an empty string.
    [[nodiscard]] std::string get_clip_name() const {
      const auto name_member = cut->extra_fields ? cut->extra_fields->find("name") : std::nullopt;
      return name_member && name_member->has_type(Json::Type::string) ? name_member->get_string()
                                                                      : "";
    }
  };

  const CutList& cut_list;
  std::string title;
  std::vector<Entry> entries;
  /// The timecode rate. For frame-based formats it is always set, and each `range` is aligned to
  /// its frame boundaries.
  std::optional<FrameRate> frame_rate;

  /// Returns `frame_rate` for a frame-based format. Throws if it is not set.
  [[nodiscard]] FrameRate require_frame_rate() const {
    if (frame_rate) return *frame_rate;
    throw Error{ErrorCode::invalid_argument, "{}: a frame-based format requires a frame rate",
                cut_list.path};
  }
};

[[nodiscard]] std::string serialize_json_cuts(const ResolvedCutList& resolved_cut_list);
[[nodiscard]] std::string serialize_otio_cuts(const ResolvedCutList& resolved_cut_list);
[[nodiscard]] std::string serialize_edl_cuts(const ResolvedCutList& resolved_cut_list);
[[nodiscard]] std::string serialize_csv_cuts(const ResolvedCutList& resolved_cut_list);

}  // namespace medit
