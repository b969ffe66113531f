#include "medit/mllm/provider.h"

#include <format>

#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Kind = ModelError::Kind;

Kind classify_status_code(long status_code) {
  if (status_code == 0 || status_code == 408 || status_code == 409 || status_code == 429 ||
      (status_code >= 500 && status_code != 501))
    return Kind::transient;
  if (status_code == 413) return Kind::too_large;
  return status_code == 401 || (status_code >= 300 && status_code < 400) ? Kind::fatal
                                                                         : Kind::permanent;
}

/// Merges `patch_json` into `base_json` recursively. A null in `patch_json` removes the member.
Json merge_json(Json base_json, const Json& patch_json) {
  if (!base_json.has_type(Json::Type::object) || !patch_json.has_type(Json::Type::object))
    return patch_json;
  for (const auto& [name, value] : patch_json.get_members()) {
    const Json base_value = base_json.find(name).value_or(Json::make_null());
    base_json = base_json.copy_without_members({name});
    if (value.has_type(Json::Type::null)) {
      MEDIT_DEBUG(mllm, "dropping request field {}: it is null in extra", quote_text(name));
    } else {
      base_json.set_member(name, merge_json(base_value, value));
    }
  }
  return base_json;
}

}  // namespace

std::vector<JpegFrame> ChatRequest::get_frames() const {
  std::vector<JpegFrame> frames;
  for (const auto& part : parts) {
    if (const auto* frame = std::get_if<JpegFrame>(&part)) frames.push_back(*frame);
  }
  return frames;
}

ModelError Provider::parse_error_response(long status_code, const std::string& body) const {
  constexpr std::size_t kMaxReasonBytes = 500;
  Json error_object = Json::make_object({});
  std::string reason = body;
  try {
    Json document = parse_server_json(body);
    if (document.has_type(Json::Type::array) && !document.get_elements().empty())
      document = document.get_elements()[0];
    const Json error_value = document.find_nested_member("error").value_or(document);
    if (error_value.has_type(Json::Type::object)) error_object = error_value;
    if (error_value.has_type(Json::Type::string)) reason = error_value.get_string();
    if (const std::string message = get_json_string(error_object, "message"); !message.empty())
      reason = message;
  } catch (const Error&) {
    reason = body;  // For example, a proxy's HTML error page.
  }
  reason = trim_whitespace(
               regex_replace_icase(get_api_key().redact_key(reason), R"([\x00-\x20\x7F]+)", " "))
               .substr(0, kMaxReasonBytes);
  if (status_code >= 300 && status_code < 400)
    reason = "redirects are not followed; set endpoint to the final URL";
  const std::string message_prefix = status_code == 0 ? "server error in the response stream"
                                                      : std::format("HTTP {}", status_code);
  const long effective_status_code =
      status_code > 0 ? status_code : find_json_count(error_object, "code").value_or(0);
  const bool is_key_rejected = effective_status_code == 401 || effective_status_code == 403;
  ModelError model_error{
      is_key_rejected ? ErrorCode::not_authorized : ErrorCode::request_failed,
      classify_status_code(effective_status_code),
      Json::make_string(reason.empty() ? message_prefix : message_prefix + ": " + reason)
          .get_string()};
  if (status_code == 403 && !regex_search_icase("api.key", reason).empty())
    model_error.kind = Kind::fatal;
  classify_error(error_object, model_error);
  return model_error;
}

void Provider::require_success(const HttpResponse& response) const {
  if (response.has_success_status()) return;
  ModelError model_error = parse_error_response(response.status_code, response.body);
  if (!model_error.retry_delay) model_error.retry_delay = response.get_retry_delay();
  const std::string should_retry_header = response.get_header("x-should-retry");
  if (should_retry_header == "true") model_error.kind = Kind::transient;
  if (should_retry_header == "false" && model_error.kind == Kind::transient)
    model_error.kind = Kind::permanent;
  throw std::move(model_error);
}

Json make_usage_json(std::optional<std::int64_t> prompt_token_count,
                     std::optional<std::int64_t> completion_token_count) {
  const auto make_count_json = [](std::optional<std::int64_t> token_count) {
    return token_count ? Json::make_integer(*token_count) : Json::make_null();
  };
  return Json::make_object({{"prompt_tokens", make_count_json(prompt_token_count)},
                            {"completion_tokens", make_count_json(completion_token_count)}});
}

ModelError make_invalid_response_error(std::string_view problem_description,
                                       const std::string& response_text) {
  ModelError model_error{
      ErrorCode::invalid_response, Kind::permanent,
      std::format("the response {}: {}", problem_description, quote_text(response_text))};
  model_error.response_text = response_text;
  return model_error;
}

std::string serialize_request_prefix(const Json& fields, const std::string& extra_json) {
  std::string request_prefix =
      (extra_json.empty() ? fields : merge_json(fields, Json::parse(extra_json))).serialize();
  request_prefix.pop_back();
  return request_prefix;
}

}  // namespace medit
