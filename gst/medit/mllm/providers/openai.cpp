/// Implements the Chat Completions protocol of OpenAI, vLLM, llama-server and Ollama.

#include <format>

#include "medit/mllm/provider.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Kind = ModelError::Kind;
using FinishReason = ChatResponse::FinishReason;

constexpr std::string_view kOpenAiHost = "api.openai.com";

/// Returns the server's limit divided by the request's size, if `error_object` or `error_message`
/// reports both.
std::optional<double> parse_capacity_ratio(const Json& error_object,
                                           std::string_view error_message) {
  const auto context_length = find_json_count(error_object, "n_ctx");
  const auto prompt_token_count = find_json_count(error_object, "n_prompt_tokens");
  if (context_length && prompt_token_count > 0)
    return static_cast<double>(*context_length) /
           static_cast<double>(prompt_token_count.value_or(1));
  const auto limit_groups = regex_search_icase(
      R"((?:maximum (?:context|model) length (?:is|of)|limit(?: of)?) (\d{1,12}))", error_message);
  const auto size_groups = regex_search_icase(
      R"((?:\(length|resulted in|requested|request has) (\d{1,12}))", error_message);
  if (limit_groups.empty() || size_groups.empty()) return {};
  return std::stod(limit_groups[1]) / std::max(std::stod(size_groups[1]), 1.0);
}

void read_choice(const Json& choice, ChatResponse& response) {
  const Json delta = choice.find_nested_member("delta").value_or(
      choice.find_nested_member("message").value_or(Json::make_null()));
  response.text += get_json_string(delta, "content");
  response.reasoning_byte_count += get_json_string(delta, "reasoning").size() +
                                   get_json_string(delta, "reasoning_content").size();
  if (const std::string refusal = get_json_string(delta, "refusal"); !refusal.empty()) {
    response.finish_reason = FinishReason::refused;
    response.finish_detail += refusal;
  }
  const std::string reason = get_json_string(choice, "finish_reason");
  if (reason.empty() || response.finish_reason == FinishReason::refused) return;
  response.finish_detail = reason;
  if (reason == "stop" || reason == "eos") {
    response.finish_reason = FinishReason::complete;
  } else {
    response.finish_reason =
        reason == "content_filter" ? FinishReason::refused : FinishReason::truncated;
  }
}

class OpenAiProvider final : public Provider {
 public:
  OpenAiProvider(ModelSettings settings, Url url)
      : settings_{std::move(settings)},
        url_{std::move(url)},
        api_key_{url_, settings_.key_file_path, kOpenAiHost, {"OPENAI_API_KEY"}} {
    url_.path =
        url_.path.empty() ? "/v1" : regex_replace_icase(url_.path, "/chat/completions$", "");
  }

  [[nodiscard]] const char* get_name() const override { return "openai"; }
  [[nodiscard]] const ApiKey& get_api_key() const override { return api_key_; }
  /// OpenAI accepts about 50 MB and 500 images per request. vLLM accepts 999 images.
  [[nodiscard]] ProviderLimits get_limits() const override { return kOpenAiLimits; }
  [[nodiscard]] int estimate_frame_tokens(const JpegFrame& frame) const override {
    constexpr int kLowDetailTokenCount = 85;
    return url_.host == kOpenAiHost && is_low_detail_frame(frame) ? kLowDetailTokenCount
                                                                  : count_patches(frame);
  }

  /// Sends each frame as an image after its label, because vLLM keeps only the first 32 frames of a
  /// video part.
  HttpRequest build_http_request(const ChatRequest& request, HttpClient& /*client*/) override {
    HttpRequest http_request{url_.build_request_url(url_.path + "/chat/completions"),
                             make_authorization_headers()};
    http_request.headers.emplace_back("Content-Type: application/json");
    RequestBody& body = http_request.body;
    body.append_bytes(
        serialize_request_prefix(build_request_fields(request), settings_.extra_json) +
        R"(, "messages": [{"role": "user", "content": [)");
    const char* separator = "";
    for (const auto& part : request.parts) {
      if (const auto* frame = std::get_if<JpegFrame>(&part)) {
        body.append_bytes(std::format(
            R"({}{{"type": "image_url", "image_url": {{"url": "data:image/jpeg;base64,)",
            separator));
        body.append_base64(frame->jpeg_data);
        body.append_bytes(
            std::format(R"(", "detail": "{}"}}}})", is_low_detail_frame(*frame) ? "low" : "high"));
      } else {
        body.append_bytes(std::format(R"({}{{"type": "text", "text": {}}})", separator,
                                      Json::make_string(std::get<std::string>(part)).serialize()));
      }
      separator = ", ";
    }
    body.append_bytes("]}]}");
    return http_request;
  }

  void read_event(const Json& event, ChatResponse& response) const override {
    if (const auto choices = get_json_array(event, "choices"); !choices.empty())
      read_choice(choices[0], response);
    if (const auto token_count = find_json_count(event, "usage/prompt_tokens"); token_count > 0) {
      response.prompt_token_count = token_count;
      response.completion_token_count = find_json_count(event, "usage/completion_tokens");
    }
    if (event.find_nested_member("timings/prompt_n"))
      response.server_type = ChatResponse::ServerType::llama;
    if (get_json_string(event, "system_fingerprint") == "fp_ollama")
      response.server_type = ChatResponse::ServerType::ollama;
  }

  void classify_error(const Json& error_object, ModelError& model_error) const override {
    const std::string error_text =
        std::format("{} {} {}", get_json_string(error_object, "type"),
                    get_json_string(error_object, "code"), model_error.what());
    if (!regex_search_icase("insufficient_quota", error_text).empty())
      model_error.kind = Kind::fatal;
    if (regex_search_icase(
            R"(context_size|context_length|maximum (context|model) length|request too large|at most \d+ image|too many images)",
            error_text)
            .empty())
      return;
    model_error.kind = Kind::too_large;
    model_error.capacity_ratio =
        parse_capacity_ratio(error_object, error_text).value_or(model_error.capacity_ratio);
  }

  /// Ollama reserves kOllamaTokensPerFrame for each image, and drops the images that exceed its
  /// context length. It then reports the actual token count, which may be much lower.
  void check_context_length(const ChatRequest& request, ChatResponse& response,
                            HttpClient& client) const override {
    constexpr std::int64_t kOllamaTokensPerFrame = 768 + 8;
    if (response.server_type != ChatResponse::ServerType::ollama) return;
    const auto context_length = query_ollama_context_length(client);
    const std::int64_t required_token_count =
        kOllamaTokensPerFrame * std::ssize(request.get_frames());
    if (!context_length)
      response.warnings.emplace_back(
          "Ollama does not report its context length, so dropped frames cannot be detected");
    if (!context_length || required_token_count < *context_length) return;
    ModelError model_error{
        ErrorCode::request_failed, Kind::too_large,
        std::format("Ollama dropped frames: the request needs {} tokens, but the context length is "
                    "{}; increase OLLAMA_CONTEXT_LENGTH or reduce the frame count",
                    required_token_count, *context_length)};
    model_error.capacity_ratio =
        static_cast<double>(*context_length) / static_cast<double>(required_token_count);
    throw std::move(model_error);
  }

 private:
  static bool is_low_detail_frame(const JpegFrame& frame) {
    return std::max(frame.width, frame.height) <= 512;
  }

  [[nodiscard]] std::vector<std::string> make_authorization_headers() const {
    return api_key_.make_headers("Authorization: Bearer ");
  }

  [[nodiscard]] Json build_request_fields(const ChatRequest& request) const {
    Json request_fields = Json::make_object(
        {{"model", Json::make_string(settings_.model_name)},
         {"stream", Json::make_boolean(true)},
         {"stream_options", Json::make_object({{"include_usage", Json::make_boolean(true)}})},
         {"max_completion_tokens", Json::make_integer(settings_.max_token_count)}});
    if (!request.schema || !settings_.use_schema) return request_fields;
    const Json named_schema = Json::make_object({{"name", Json::make_string("answer")},
                                                 {"strict", Json::make_boolean(true)},
                                                 {"schema", *request.schema}});
    request_fields.set_member("response_format",
                              Json::make_object({{"type", Json::make_string("json_schema")},
                                                 {"json_schema", named_schema}}));
    return request_fields;
  }

  [[nodiscard]] std::optional<std::int64_t> query_ollama_context_length(HttpClient& client) const {
    try {
      const HttpResponse response = client.send_request(
          {url_.build_request_url(regex_replace_icase(url_.path, "/v1$", "") + "/api/ps"),
           make_authorization_headers()},
          nullptr);
      for (const Json& model_info : get_json_array(parse_server_json(response.body), "models")) {
        const std::string model_name = get_json_string(model_info, "name");
        if (model_name == settings_.model_name || model_name == settings_.model_name + ":latest")
          return find_json_count(model_info, "context_length");
      }
    } catch (const Error& error) {
      MEDIT_INFO(mllm, "skipping the context length check: GET /api/ps failed: {}",
                 api_key_.redact_key(error.what()));
    }
    return {};
  }

  ModelSettings settings_;
  Url url_;
  ApiKey api_key_;
};

}  // namespace

std::unique_ptr<Provider> make_openai_provider(const ModelSettings& settings, const Url& url) {
  return std::make_unique<OpenAiProvider>(settings, url);
}

}  // namespace medit
