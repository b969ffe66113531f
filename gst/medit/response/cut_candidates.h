#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "medit/util/time.h"

namespace medit {

/// A cut parsed from a model's response. It is not validated: it may be reversed or out of range.
struct ParsedCut {
  std::optional<TimeRange> range;  ///< The source range, or nullopt if a timestamp is unparsable.
  std::string rationale;
  std::string unparsed_text;  ///< The text that could not be parsed, if `range` is nullopt.

  bool operator==(const ParsedCut&) const = default;
};

/// Descriptions of the fixups applied while parsing. Each element refers to a string literal.
/// The texts are stored in the "repairs" column of a prediction, so they must not change.
using ParseFixups = std::set<std::string_view>;

inline constexpr std::string_view kUnclosedBracketFixup =
    "a bracket is never closed, so only whole cuts were kept";

/// The syntax in which a cut is written, in ascending order of confidence that it is a cut.
enum class CutSyntax {
  bare_numbers,  ///< A numeric range that may not be a time range, as in "2-3 dogs".
  text,
  json,
};

/// Collects the highest-ranked cuts of a response. Cuts inside a Markdown code fence rank above
/// those outside it, and then by CutSyntax. A later list replaces an earlier list of equal rank,
/// because it is taken as a correction.
class CutCandidates {
 public:
  static constexpr std::size_t kMaxCuts = 10'000;

  void add_cut(ParsedCut cut, CutSyntax syntax);
  /// Ends the current list, so that the next cut starts a new one.
  void end_list() { has_list_ended_ = true; }
  void set_code_fence_state(bool is_fence_open);
  /// Records `fixup` only if the next cut passed to add_cut() is accepted.
  void add_pending_fixup(std::string_view fixup) { pending_fixups_.insert(fixup); }
  void add_fixup(std::string_view fixup) { fixups_.insert(fixup); }

  [[nodiscard]] const std::vector<ParsedCut>& get_cuts() const { return cuts_; }
  [[nodiscard]] const ParseFixups& get_fixups() const { return fixups_; }
  [[nodiscard]] bool is_in_code_fence() const { return is_in_code_fence_; }
  [[nodiscard]] bool has_structured_cuts() const {
    return rank_.first || rank_.second == CutSyntax::json;
  }
  /// Returns the number of times that the collected cuts were discarded or replaced.
  [[nodiscard]] int get_revision_number() const { return revision_number_; }
  /// Discards all state, and increments the revision if any cuts are discarded.
  void reset_state();

 private:
  std::vector<ParsedCut> cuts_;
  std::pair<bool, CutSyntax> rank_{false, CutSyntax::bare_numbers};
  bool is_in_code_fence_ = false;
  bool has_list_ended_ = false;
  ParseFixups fixups_, pending_fixups_;
  int revision_number_ = 0;
};

}  // namespace medit
