/// Implements Gemini's streamGenerateContent and file upload protocols.

#include <glib.h>

#include <format>
#include <mutex>

#include "medit/mllm/provider.h"
#include "medit/timeline/time_spec.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"
#include "medit/util/threads.h"

namespace medit {
namespace {

using Kind = ModelError::Kind;
using FinishReason = ChatResponse::FinishReason;
using Clock = std::chrono::steady_clock;

/// Gemini limits a request to 20 MB. The frames beyond this body size are uploaded as files.
constexpr std::size_t kMaxInlineBytes = 18'000'000;
/// The age at which a frame is uploaded again. Gemini deletes files after 48 hours.
constexpr Time kMaxUploadAge = 24h;

void read_candidate(const Json& candidate, ChatResponse& response) {
  for (const Json& part : get_json_array(candidate, "content/parts")) {
    const auto thought_flag = part.find_nested_member("thought");
    if (thought_flag && thought_flag->get_boolean()) {
      response.reasoning_byte_count += get_json_string(part, "text").size();
    } else {
      response.text += get_json_string(part, "text");
    }
  }
  const std::string reason = get_json_string(candidate, "finishReason");
  if (reason.empty() || reason == "FINISH_REASON_UNSPECIFIED") return;
  response.finish_detail = reason;
  if (reason == "STOP") {
    response.finish_reason = FinishReason::complete;
  } else {
    response.finish_reason =
        reason == "MAX_TOKENS" ? FinishReason::truncated : FinishReason::refused;
  }
}

/// Returns the origin of `upload_url`. Throws a transient ModelError if the URL is malformed.
std::string parse_upload_origin(const std::string& upload_url) {
  try {
    // The query may contain a token, which Url::from_string() would reject.
    return Url::from_string(upload_url.substr(0, upload_url.find('?'))).origin;
  } catch (const Error&) {
    throw ModelError{
        ErrorCode::invalid_response, Kind::transient,
        "the X-Goog-Upload-URL header is not an http or https URL without credentials"};
  }
}

class GeminiProvider final : public Provider {
 public:
  GeminiProvider(ModelSettings settings, Url url)
      : settings_{std::move(settings)},
        url_{std::move(url)},
        api_key_{url_,
                 settings_.key_file_path,
                 "generativelanguage.googleapis.com",
                 {"GEMINI_API_KEY", "GOOGLE_API_KEY"}} {
    if (url_.path.empty()) url_.path = "/v1beta";
  }

  [[nodiscard]] const char* get_name() const override { return "gemini"; }
  [[nodiscard]] const ApiKey& get_api_key() const override { return api_key_; }
  /// The limit of 1200 frames uses a third of the context of one million tokens.
  [[nodiscard]] ProviderLimits get_limits() const override { return {1200, 200'000'000}; }
  [[nodiscard]] int estimate_frame_tokens(const JpegFrame& /*frame*/) const override { return 280; }

  HttpRequest build_http_request(const ChatRequest& request, HttpClient& client) override {
    g_autofree gchar* escaped_model_name = g_uri_escape_string(
        regex_replace_icase(settings_.model_name, "^models/", "").c_str(), nullptr, FALSE);
    HttpRequest http_request = make_json_request(
        std::format("{}/models/{}:streamGenerateContent?alt=sse", url_.path, escaped_model_name));
    RequestBody& body = http_request.body;
    body.append_bytes(
        serialize_request_prefix(build_request_fields(request), settings_.extra_json) +
        R"(, "contents": [{"role": "user", "parts": [)");
    const char* separator = "";
    std::size_t file_count = 0;
    for (const auto& part : request.parts) {
      const auto* frame = std::get_if<JpegFrame>(&part);
      if (!frame) {
        body.append_bytes(std::format(R"({}{{"text": {}}})", separator,
                                      Json::make_string(std::get<std::string>(part)).serialize()));
      } else if (body.get_byte_count() + get_base64_size(frame->jpeg_data->size()) <=
                 kMaxInlineBytes) {
        body.append_bytes(
            std::format(R"({}{{"inlineData": {{"mimeType": "image/jpeg", "data": ")", separator));
        body.append_base64(frame->jpeg_data);
        body.append_bytes(R"("}})");
      } else {
        body.append_bytes(std::format(
            R"({}{{"fileData": {{"mimeType": "image/jpeg", "fileUri": {}}}}})", separator,
            Json::make_string(get_file_uri(*frame->jpeg_data, client)).serialize()));
        ++file_count;
      }
      separator = ", ";
    }
    body.append_bytes("]}]}");
    if (file_count > 0) {
      MEDIT_INFO(mllm, "falling back to uploaded files for {}: the inline size limit is {} bytes",
                 format_count(file_count, "frame"), kMaxInlineBytes);
    }
    return http_request;
  }

  void read_event(const Json& event, ChatResponse& response) const override {
    if (const auto candidates = get_json_array(event, "candidates"); !candidates.empty())
      read_candidate(candidates[0], response);
    if (const std::string reason = get_json_string(event, "promptFeedback/blockReason");
        !reason.empty()) {
      response.finish_reason = FinishReason::refused;
      response.finish_detail = reason;
    }
    if (const auto token_count = find_json_count(event, "usageMetadata/promptTokenCount");
        token_count > 0) {
      response.prompt_token_count = token_count;
      response.completion_token_count =
          find_json_count(event, "usageMetadata/candidatesTokenCount").value_or(0) +
          find_json_count(event, "usageMetadata/thoughtsTokenCount").value_or(0);
    }
  }

  void classify_error(const Json& error_object, ModelError& model_error) const override {
    for (const Json& detail : get_json_array(error_object, "details")) {
      const auto delay_groups =
          regex_search_icase(R"(^(\d+(?:\.\d+)?)s$)", get_json_string(detail, "retryDelay"));
      if (!delay_groups.empty())
        model_error.retry_delay = from_seconds(g_ascii_strtod(delay_groups[1].c_str(), nullptr));
      if (get_json_string(detail, "reason") == "API_KEY_INVALID") {
        model_error.code = ErrorCode::not_authorized;
        model_error.kind = Kind::fatal;
      }
      for (const Json& violation : get_json_array(detail, "violations")) {
        if (!regex_search_icase("PerDay", get_json_string(violation, "quotaId")).empty())
          model_error.kind = Kind::fatal;
      }
    }
    if (!regex_search_icase("token count.*exceeds|payload size exceeds", model_error.what())
             .empty())
      model_error.kind = Kind::too_large;
  }

 private:
  [[nodiscard]] HttpRequest make_json_request(const std::string& request_path) const {
    HttpRequest http_request{url_.build_request_url(request_path),
                             api_key_.make_headers("x-goog-api-key: ")};
    http_request.headers.emplace_back("Content-Type: application/json");
    return http_request;
  }

  /// Selects the low media resolution, because the frames of a long video would exceed the context
  /// at the default one.
  [[nodiscard]] Json build_request_fields(const ChatRequest& request) const {
    Json generation_config =
        Json::make_object({{"maxOutputTokens", Json::make_integer(settings_.max_token_count)},
                           {"mediaResolution", Json::make_string("MEDIA_RESOLUTION_LOW")}});
    if (request.schema && settings_.use_schema) {
      generation_config.set_member("responseMimeType", Json::make_string("application/json"));
      generation_config.set_member("responseJsonSchema", *request.schema);
    }
    return Json::make_object({{"generationConfig", generation_config}});
  }

  HttpResponse send_checked_request(const HttpRequest& request, HttpClient& client) const {
    HttpResponse response = client.send_request(request, nullptr);
    require_success(response);
    return response;
  }

  /// Returns the file URI of `jpeg_bytes`, and uploads it unless it is cached. Retries and the
  /// other requests for the same video reuse the uploads.
  std::string get_file_uri(const std::string& jpeg_bytes, HttpClient& client) {
    const std::string content_hash = compute_digest(jpeg_bytes, 32);
    const std::scoped_lock lock{uploads_mutex_};
    auto& [file_uri, upload_time] = uploads_by_hash_[content_hash];
    if (file_uri.empty() || Clock::now() - upload_time > kMaxUploadAge) {
      file_uri = wait_until_file_active(upload_file(jpeg_bytes, client), client);
      upload_time = Clock::now();
    }
    return file_uri;
  }

  Json upload_file(const std::string& jpeg_bytes, HttpClient& client) const {
    HttpRequest start_request =
        make_json_request(regex_replace_icase(url_.path, "(/[^/]*)$", R"(/upload\1/files)"));
    start_request.headers.insert(
        start_request.headers.end(),
        {"X-Goog-Upload-Protocol: resumable", "X-Goog-Upload-Command: start",
         std::format("X-Goog-Upload-Header-Content-Length: {}", jpeg_bytes.size()),
         "X-Goog-Upload-Header-Content-Type: image/jpeg"});
    start_request.body.append_bytes(R"({"file": {"displayName": "medit frame"}})");
    const std::string upload_url =
        send_checked_request(start_request, client).get_header("x-goog-upload-url");
    if (upload_url.empty() || parse_upload_origin(upload_url) != url_.origin)
      throw ModelError{
          ErrorCode::invalid_response, Kind::fatal,
          "the X-Goog-Upload-URL header is missing, or its origin differs from the endpoint's"};

    HttpRequest upload_request{upload_url, api_key_.make_headers("x-goog-api-key: ")};
    upload_request.headers.insert(upload_request.headers.end(),
                                  {"Content-Type: image/jpeg", "X-Goog-Upload-Offset: 0",
                                   "X-Goog-Upload-Command: upload, finalize"});
    upload_request.body.append_bytes(jpeg_bytes);
    return parse_server_json(send_checked_request(upload_request, client).body).at("file");
  }

  std::string wait_until_file_active(Json file_resource, HttpClient& client) const {
    for (const auto start_time = Clock::now();
         get_json_string(file_resource, "state") == "PROCESSING";) {
      if (Clock::now() - start_time > settings_.timeout)
        throw ModelError{
            ErrorCode::request_failed, Kind::transient,
            std::format("timeout: an uploaded file is still in state PROCESSING after {} s",
                        format_number(to_seconds(settings_.timeout)))};
      wait_for_delay_or_cancel(std::clamp<Time>(Clock::now() - start_time, 20ms, 2s),
                               client.get_stop_token());
      g_autofree gchar* escaped_file_id = g_uri_escape_string(
          regex_replace_icase(get_json_string(file_resource, "name"), "^files/", "").c_str(),
          nullptr, FALSE);
      file_resource = parse_server_json(
          send_checked_request(
              make_json_request(std::format("{}/files/{}", url_.path, escaped_file_id)), client)
              .body);
    }
    if (get_json_string(file_resource, "state") == "FAILED" ||
        get_json_string(file_resource, "uri").empty())
      throw ModelError{ErrorCode::request_failed, Kind::transient,
                       "file upload failed: the file is in state FAILED or has no URI"};
    return get_json_string(file_resource, "uri");
  }

  ModelSettings settings_;
  Url url_;
  ApiKey api_key_;
  std::mutex uploads_mutex_;
  std::map<std::string, std::pair<std::string, Clock::time_point>> uploads_by_hash_;
};

}  // namespace

std::unique_ptr<Provider> make_gemini_provider(const ModelSettings& settings, const Url& url) {
  return std::make_unique<GeminiProvider>(settings, url);
}

}  // namespace medit
