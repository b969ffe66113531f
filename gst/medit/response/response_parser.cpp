#include "medit/response/response_parser.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "medit/response/reasoning.h"
#include "medit/util/strings.h"

namespace medit {

void ResponseParser::parse_chunk(std::string_view chunk) {
  while (!chunk.empty()) {
    if (marker_buffer_.empty() && region_ == Region::reasoning) {
      chunk.remove_prefix(std::ranges::find_if(chunk, can_start_tag) - chunk.begin());
      if (chunk.empty()) return;
    }
    const char character = chunk[0];
    chunk.remove_prefix(1);
    if (marker_buffer_.empty() && !can_start_tag(character) && character != '`' &&
        character != '\xC2' && character != '\xE2') {
      forward_character(character);
    } else {
      marker_buffer_ += character;
      match_markers();
    }
  }
}

void ResponseParser::match_markers() {
  static constexpr auto kMarkers = [] {
    std::array<std::pair<std::string_view, Marker>, 6 + 2 * kReasoningTags.size()> markers{
        {{"<answer>", Marker::answer_open_tag},
         {"</answer>", Marker::answer_close_tag},
         {"```", Marker::code_fence},
         // Models emit these spaces between a number and its unit.
         {"\u00A0", Marker::unicode_space},
         {"\u2009", Marker::unicode_space},
         {"\u202F", Marker::unicode_space}}};
    auto next_marker = markers.rbegin();
    for (const ReasoningTags& tags : kReasoningTags) {
      *next_marker++ = {tags.open_tag, Marker::reasoning_open_tag};
      *next_marker++ = {tags.close_tag, Marker::reasoning_close_tag};
    }
    return markers;
  }();
  for (; !marker_buffer_.empty(); marker_buffer_.erase(0, 1)) {
    for (const auto& [marker_text, marker] : kMarkers) {
      if (!is_text_equal_icase(marker_buffer_, marker_text.substr(0, marker_buffer_.size())))
        continue;
      if (marker_buffer_.size() < marker_text.size()) return;
      // A reasoning block without an opening tag may contain an unbalanced quote, so its closing
      // tag is recognised inside a string too.
      const bool is_literal_in_string =
          marker == Marker::reasoning_open_tag ||
          (marker == Marker::reasoning_close_tag && is_past_reasoning_.value_or(false));
      if (is_literal_in_string && json_parser_.is_in_string()) break;
      marker_buffer_.clear();
      if (marker == Marker::unicode_space) {
        forward_character(' ');
      } else {
        handle_marker(marker);
      }
      return;
    }
    forward_character(marker_buffer_[0]);
  }
}

void ResponseParser::discard_cuts() {
  json_parser_.finish_parsing();
  candidates_.reset_state();
}

void ResponseParser::handle_marker(Marker marker) {
  if (marker == Marker::reasoning_open_tag && !get_cuts().empty()) {
    // A reasoning block that follows a list of cuts does not discard that list.
    json_parser_.finish_parsing();
    candidates_.end_list();
    if (region_ != Region::reasoning)
      region_after_reasoning_ = std::exchange(region_, Region::reasoning);
    return;
  }
  if (marker == Marker::reasoning_close_tag && region_after_reasoning_) {
    region_ = std::exchange(region_after_reasoning_, {}).value_or(Region::text);
    return;
  }
  if (marker == Marker::reasoning_open_tag || marker == Marker::reasoning_close_tag) {
    discard_cuts();
    region_after_reasoning_.reset();
    region_ = marker == Marker::reasoning_open_tag ? Region::reasoning : Region::text;
    is_past_reasoning_ = true;
    return;
  }
  if (region_ == Region::reasoning) return;
  if (!is_past_reasoning_) is_past_reasoning_ = true;
  if (marker == Marker::answer_open_tag) {
    discard_cuts();
    region_ = Region::answer_block;
  } else if (marker == Marker::answer_close_tag) {
    json_parser_.finish_parsing();
    region_ = Region::after_answer_block;
  } else if (region_ != Region::after_answer_block && !json_parser_.is_in_string()) {
    json_parser_.finish_parsing();
    candidates_.set_code_fence_state(!candidates_.is_in_code_fence());
  }
}

void ResponseParser::forward_character(char character) {
  if (region_ == Region::reasoning || region_ == Region::after_answer_block) return;
  if (!is_past_reasoning_ && !g_ascii_isspace(character))
    is_past_reasoning_ = character == '[' || character == '{';
  json_parser_.parse_character(character);
}

void ResponseParser::finish_parsing() {
  for (const char character : std::exchange(marker_buffer_, {})) forward_character(character);
  json_parser_.finish_parsing();
  if (region_ == Region::reasoning && !region_after_reasoning_)
    candidates_.add_fixup("the reasoning never ends, so there is no answer");
  is_finished_ = true;
}

std::span<const ParsedCut> ResponseParser::get_cuts() const {
  // Cuts parsed from plain text are withheld, because a structured list may follow and replace
  // them.
  const bool is_final_list = candidates_.has_structured_cuts() ||
                             region_ == Region::after_answer_block || region_after_reasoning_;
  if (is_finished_ || (is_past_reasoning_.value_or(false) && is_final_list))
    return candidates_.get_cuts();
  return {};
}

}  // namespace medit
