#include "medit/train/message_generation.h"

#include <format>

#include "medit/response/reasoning.h"
#include "medit/response/short_responses.h"
#include "medit/tasks/frame_loader.h"
#include "medit/train/trainers.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

// The paper defines the three requirements; its prompt is unpublished.
constexpr std::string_view kMessageGenerationPrompt =
    R"(These are frames of a video that is {duration} seconds long. Each comes after its time.

Write three editing messages for it. A message is one sentence: the narrative that an editor should convey with a short, cut-only edit of this footage.

- Each can be conveyed with the pictures alone, without sound or speech.
- They differ in intent, so that they call for different shots.
- They vary in difficulty: the first is clear and concrete, the second less so, and the third is ambiguous or depends on context.

Do not mention times or frames. Answer with JSON only:
{"messages": [<text>, <text>, <text>]})";

constexpr std::size_t kMaxMessageCharacters = 400;
constexpr std::size_t kMaxMessageBytes = 4 * kMaxMessageCharacters;

Json make_messages_schema() {
  const Json string_schema =
      Json::make_object({{"type", Json::make_string("string")},
                         {"maxLength", Json::make_count(kMaxMessageCharacters)}});
  return make_object_schema(
      {{"messages", Json::make_object({{"type", Json::make_string("array")},
                                       {"items", string_schema},
                                       {"minItems", Json::make_count(kMessagesPerVideo)},
                                       {"maxItems", Json::make_count(kMessagesPerVideo)}})}});
}

std::vector<std::string> parse_json_messages(const std::string& response_text) {
  const auto json_first_index = response_text.find_first_of("[{");
  const auto json_last_index = response_text.find_last_of("]}");
  if (json_last_index == std::string::npos || json_first_index > json_last_index) return {};
  try {
    const Json document = parse_server_json(
        response_text.substr(json_first_index, json_last_index + 1 - json_first_index));
    std::vector<std::string> message_texts;
    for (const Json& item : document.has_type(Json::Type::array)
                                ? document.get_elements()
                                : get_json_array(document, "messages"))
      message_texts.push_back(item.has_type(Json::Type::string) ? item.get_string()
                                                                : get_json_string(item, "message"));
    return message_texts;
  } catch (const Error&) {
    return {};
  }
}

/// Strips the Markdown emphasis, heading and quotes from the list item `item`. Returns "" if it is
/// only a heading, such as "**Less clear:**".
std::string extract_sentence(const std::string& item) {
  constexpr std::size_t kMaxHeadingBytes = 14;
  std::string text = regex_replace_icase(item, R"(^\*\*[^*]*(:\*\*|\*\*:|\*\* -) +)", "");
  text = regex_replace_icase(text, R"re(^\*\*([^*]*)\*\*$)re", R"(\1)");
  text = regex_replace_icase(text, R"re(^"([^"]*)"$)re", R"(\1)");
  return text.size() > kMaxHeadingBytes && regex_search_icase(R"(:\W*$)", text).empty() ? text : "";
}

/// Returns the top-level items of a numbered or bulleted list. Indented items are comments on their
/// parent item, and are skipped.
std::vector<std::string> parse_list_messages(const std::string& response_text) {
  for (const char* pattern :
       {R"(^\**(?:message )?\d[.):]\** +(.*[^ \t]))", R"(^[-*] +(.*[^ \t]))"}) {
    std::vector<std::string> message_texts;
    for (const std::string_view line : split_lines(response_text)) {
      if (line.size() > kMaxMessageBytes) continue;
      if (const auto match_groups = regex_search_icase(pattern, line); !match_groups.empty())
        message_texts.push_back(extract_sentence(match_groups[1]));
    }
    if (!message_texts.empty()) return message_texts;
  }
  return {};
}

}  // namespace

std::vector<std::string> parse_generated_messages(std::string_view response_text) {
  if (is_refusal(response_text)) return {};
  const std::string text = Json::make_string(strip_reasoning(response_text)).get_string();
  std::vector<std::string> candidates = parse_json_messages(text);
  if (candidates.empty()) candidates = parse_list_messages(text);
  std::vector<std::string> messages;
  std::set<std::string> excluded_keys{"", make_message_key("<text>")};
  for (const std::string& candidate : candidates) {
    const std::string message{
        trim_whitespace(regex_replace_icase(candidate, R"([\x00-\x20]+)", " "))};
    if (messages.size() < kMessagesPerVideo && message.size() <= kMaxMessageBytes &&
        find_reserved_token(message).empty() &&
        excluded_keys.insert(make_message_key(message)).second)
      messages.push_back(message);
  }
  return messages;
}

std::vector<RequestJob> make_message_jobs(const VideoFiles& videos, const Predictor& teacher,
                                          const std::string& prompt_file_path,
                                          const DryRunCallback& on_dry_run) {
  const Model& model = teacher.get_model();
  const Prompt prompt{prompt_file_path, kMessageGenerationPrompt};
  std::vector<RequestJob> jobs;
  for (const auto& [video_id, video] : videos) {
    const Json row_template = Json::make_object(
        {{"format_version", Json::make_integer(kFormatVersion)},
         {"video_id", Json::make_string(video_id)},
         {"model", Json::make_string(model.get_settings().model_name)},
         {"settings", model.build_settings_json(prompt, teacher.get_sampling_params())}});
    const auto run_job = [&, prompt, row_template, on_dry_run](const std::stop_token& stop_token) {
      video.throw_if_error();
      SampledFrames sampled_frames =
          load_frames(video.path, teacher.get_sampling_params(), stop_token);
      const auto build_request = [&](const std::vector<JpegFrame>& frames) {
        ChatRequest request = build_edit_request(prompt, frames, sampled_frames.range, "");
        request.schema = make_messages_schema();
        return request;
      };
      if (on_dry_run) {
        on_dry_run(build_request(sampled_frames.frames));
        return Json{row_template};
      }
      const ChatResponse response = model.send_frames(
          sampled_frames.frames, teacher.get_sampling_params().has_automatic_rate(), build_request,
          stop_token);
      std::vector<std::string> messages = parse_generated_messages(response.text);
      if (messages.size() < kMessagesPerVideo)
        throw make_invalid_response_error(
            std::format("contains {}, expected {}",
                        format_count(messages.size(), "distinct message"), kMessagesPerVideo),
            response.text);
      for (std::string& message : messages)
        message = model.get_provider().get_api_key().redact_key(message);
      return make_response_row(row_template,
                               Json::make_object({{"messages", Json::make_string_array(messages)}}),
                               response);
    };
    jobs.push_back({"video " + quote_text(video_id), row_template, run_job});
  }
  return jobs;
}

}  // namespace medit
