#include "medit/response/cut_candidates.h"

namespace medit {

void CutCandidates::add_cut(ParsedCut cut, CutSyntax syntax) {
  const std::pair rank{is_in_code_fence_ && syntax != CutSyntax::bare_numbers, syntax};
  const bool has_lower_rank = !cuts_.empty() && rank < rank_;
  const bool should_replace = !cuts_.empty() && (rank > rank_ || has_list_ended_);
  if (has_lower_rank) {
    pending_fixups_.clear();
    add_fixup("a range outside the list was passed over");
    return;
  }
  if (should_replace) {
    cuts_.clear();
    fixups_.clear();
    ++revision_number_;
    if (rank == rank_) add_pending_fixup("of several lists, the last was taken");
  }
  rank_ = rank;
  has_list_ended_ = false;
  if (syntax != CutSyntax::json) add_pending_fixup("the cuts were read from prose");
  if (!cut.range) add_pending_fixup("a cut whose times cannot be read was kept as written");
  if (cuts_.size() < kMaxCuts) {
    cuts_.push_back(std::move(cut));
  } else {
    add_pending_fixup("cuts beyond the first 10,000 were dropped");
  }
  fixups_.merge(pending_fixups_);
  pending_fixups_.clear();
}

void CutCandidates::set_code_fence_state(bool is_fence_open) {
  is_in_code_fence_ = is_fence_open;
  if (is_fence_open) end_list();
}

void CutCandidates::reset_state() {
  const int revision_number = revision_number_ + (cuts_.empty() ? 0 : 1);
  *this = {};
  revision_number_ = revision_number;
}

}  // namespace medit
