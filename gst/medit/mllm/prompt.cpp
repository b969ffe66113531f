#include "medit/mllm/prompt.h"

#include <cmath>
#include <format>

#include "medit/util/strings.h"
#include "medit/util/text_file.h"

namespace medit {

Prompt::Prompt(const std::string& prompt_file_path, std::string_view default_text)
    : text_{default_text} {
  if (prompt_file_path.empty()) return;
  text_ = trim_whitespace(regex_replace_icase(
      with_error_context(prompt_file_path,
                         [&] { return read_text_file(prompt_file_path, 1 << 20); }),
      "\r\n", "\n"));
  if (default_text.contains("{message}") && !text_.contains("{message}"))
    throw Error{ErrorCode::invalid_argument,
                "{}: the prompt must contain the placeholder {{message}}", prompt_file_path};
}

std::string Prompt::expand_placeholders(
    const std::map<std::string, std::string>& placeholder_values) const {
  std::string expanded_text;
  std::string_view remaining_text = text_;
  for (auto open_index = remaining_text.find('{'); open_index != std::string_view::npos;
       open_index = remaining_text.find('{')) {
    const auto close_index = remaining_text.find_first_of("{}", open_index + 1);
    const bool is_closed =
        close_index != std::string_view::npos && remaining_text[close_index] == '}';
    const auto entry = is_closed ? placeholder_values.find(std::string{remaining_text.substr(
                                       open_index + 1, close_index - open_index - 1)})
                                 : placeholder_values.end();
    expanded_text.append(remaining_text.substr(0, open_index))
        .append(entry == placeholder_values.end() ? "{" : entry->second);
    remaining_text.remove_prefix((entry == placeholder_values.end() ? open_index : close_index) +
                                 1);
  }
  return expanded_text.append(remaining_text);
}

std::string format_time_label(const JpegFrame& frame) {
  const double start_seconds = to_seconds(frame.display_range.start);
  const double half_frame_seconds =
      to_seconds(std::min<Time>(frame.display_range.get_duration(), 100ms)) / 2;
  int decimal_digit_count = 1;
  while (decimal_digit_count < 3 &&
         std::abs(std::remainder(start_seconds, std::pow(10, -decimal_digit_count))) >=
             half_frame_seconds - 1e-6)
    ++decimal_digit_count;
  return std::format("<{:.{}f} seconds>", start_seconds, decimal_digit_count);
}

void append_labeled_frames(const std::vector<JpegFrame>& frames, ChatRequest& request) {
  for (const JpegFrame& frame : frames) {
    request.parts.emplace_back(format_time_label(frame));
    request.parts.emplace_back(frame);
  }
}

Json make_object_schema(std::initializer_list<std::pair<const char*, Json>> properties) {
  std::vector<std::string> property_names;
  for (const auto& [name, schema] : properties) property_names.emplace_back(name);
  return Json::make_object({{"type", Json::make_string("object")},
                            {"properties", Json::make_object(properties)},
                            {"required", Json::make_string_array(property_names)},
                            {"additionalProperties", Json::make_boolean(false)}});
}

}  // namespace medit
