#pragma once

#include <span>

#include "medit/response/lenient_json_parser.h"

namespace medit {

/// Incrementally parses the cuts in a model's response. The result is independent of how the text
/// is split across parse_chunk() calls, and excludes cuts in reasoning blocks.
class ResponseParser {
 public:
  ResponseParser() = default;
  ResponseParser(const ResponseParser&) = delete;
  ResponseParser& operator=(const ResponseParser&) = delete;
  ~ResponseParser() = default;

  void parse_chunk(std::string_view chunk);
  void finish_parsing();

  /// Returns the parsed cuts. Before finish_parsing(), returns only cuts that are known to be
  /// outside a reasoning block.
  [[nodiscard]] std::span<const ParsedCut> get_cuts() const;
  /// Returns a counter that increments when the parsed cuts are discarded, as when a second list
  /// replaces the first.
  [[nodiscard]] int get_revision_number() const { return candidates_.get_revision_number(); }
  [[nodiscard]] const ParseFixups& get_fixups() const { return candidates_.get_fixups(); }

 private:
  enum class Marker {
    reasoning_open_tag,
    reasoning_close_tag,
    answer_open_tag,
    answer_close_tag,
    code_fence,
    unicode_space
  };
  enum class Region { text, reasoning, answer_block, after_answer_block };

  void match_markers();
  void handle_marker(Marker marker);
  void forward_character(char character);
  void discard_cuts();

  CutCandidates candidates_;
  LenientJsonParser json_parser_{candidates_};
  std::string marker_buffer_;  // The buffered input that may be the prefix of a marker.
  Region region_ = Region::text;
  // The region to restore at the end of a reasoning block that follows cuts.
  std::optional<Region> region_after_reasoning_;
  /// Whether the input is known to be past any leading reasoning block. Unless a marker comes
  /// first, the first non-whitespace character decides this, because some models emit only the
  /// closing tag.
  std::optional<bool> is_past_reasoning_;
  bool is_finished_ = false;
};

}  // namespace medit
