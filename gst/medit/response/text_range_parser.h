#pragma once

#include "medit/response/timestamp_parser.h"

namespace medit {

/// Parses time ranges such as "12 to 15 seconds" and "Start: 4. End: 9" from plain text.
class TextRangeParser {
 public:
  struct RangeMatch {
    TimeRange range;
    CutSyntax syntax = CutSyntax::text;
    std::string_view start_fixup, end_fixup;
    bool spans_entire_text = false;  ///< Whether the input contains only this range.
  };

  /// Returns the ranges in the line `text`. A labelled start time is retained across calls, so its
  /// end time may be on a later line.
  [[nodiscard]] std::vector<RangeMatch> parse_line(std::string_view text);

 private:
  std::optional<ParsedTimestamp> pending_start_timestamp_;
};

void add_range_match(const TextRangeParser::RangeMatch& range_match, CutSyntax syntax,
                     CutCandidates& candidates, std::string rationale = {});

/// The field of a cut that a JSON key or a text label names, such as "start", "End time" or
/// "in_point".
enum class TimeField { none, start, end, duration };
/// Returns the field that `normalized_key` names. It must consist of lowercase alphabetic
/// characters.
[[nodiscard]] TimeField parse_time_field(std::string_view normalized_key);

}  // namespace medit
