#pragma once

#include <variant>

#include "medit/mllm/endpoint.h"
#include "medit/mllm/http.h"
#include "medit/mllm/server_json.h"
#include "medit/plan/jpeg_frame.h"
#include "medit/util/json/json.h"
#include "medit/util/option_spec.h"

/// The interface between Model and the wire protocols. Each protocol is one file in providers/.
namespace medit {

struct ModelSettings {
  std::string endpoint_url, model_name;
  std::string provider_name;  ///< "openai" or "gemini"; if empty, inferred from `endpoint_url`.
  std::string key_file_path;
  std::string extra_json;  ///< A JSON object that is merged into each request body.
  bool use_schema = true;
  int max_token_count = 16'000;
  /// The minimum token count of a frame, or 0 if unknown. It makes the dropped-frame check exact.
  int tokens_per_frame = 0;
  int max_retry_count = 4;
  Time timeout = 600s;  ///< The maximum time without progress.

  [[nodiscard]] OptionSpecs get_option_specs() {
    return {{"endpoint", "Base URL of the server's API, such as http://127.0.0.1:8080/v1",
             &endpoint_url},
            {"model", "Name of the model on the server", &model_name},
            {"provider", "One of {openai,gemini}; by default inferred from the endpoint",
             &provider_name},
            {"api-key-file", "Path of a file that contains the API key; overrides MEDIT_API_KEY",
             &key_file_path},
            {"extra", R"(JSON object to merge into each request, such as {"temperature": 0})",
             &extra_json},
            {"schema", "Request a response that conforms to a JSON schema", &use_schema},
            {"max-tokens", "Maximum number of response tokens, including reasoning",
             &max_token_count, 1, 1e7},
            {"tokens-per-frame",
             "Minimum number of prompt tokens per frame, for detecting dropped frames",
             &tokens_per_frame, 1, 1e6},
            {"retries", "Maximum number of retries after a transient failure", &max_retry_count, 0,
             100},
            {"timeout", "Maximum time without progress from the server", &timeout, 0.01, 86'400}};
  }
};

/// A request that consists of one user message.
struct ChatRequest {
  std::vector<std::variant<std::string, JpegFrame>> parts;
  std::optional<Json> schema;  ///< The JSON schema of the response.

  [[nodiscard]] std::vector<JpegFrame> get_frames() const;
};

struct ChatResponse {
  enum class FinishReason { none, complete, truncated, refused };

  std::string text;  ///< The generated text, excluding reasoning that is sent separately.
  std::size_t reasoning_byte_count = 0;
  FinishReason finish_reason = FinishReason::none;
  std::string finish_detail;
  std::optional<std::int64_t> prompt_token_count;
  std::optional<std::int64_t> completion_token_count;  ///< This count includes reasoning tokens.
  /// The server implementation, if the response identifies it.
  enum class ServerType { unknown, llama, ollama } server_type = ServerType::unknown;
  std::vector<std::string> warnings;
};

struct ProviderLimits {
  int max_frame_count = 0;
  std::size_t max_image_bytes = 0;  ///< The limit for the total base64 size of the frames.
};

/// The limits for OpenAI's protocol, which the servers for open-weight models also implement.
inline constexpr ProviderLimits kOpenAiLimits{500, 45'000'000};

/// Builds the requests and parses the responses of one protocol. It is thread-safe.
class Provider {
 public:
  virtual ~Provider() = default;

  [[nodiscard]] virtual const char* get_name() const = 0;
  [[nodiscard]] virtual const ApiKey& get_api_key() const = 0;
  [[nodiscard]] virtual ProviderLimits get_limits() const = 0;
  [[nodiscard]] virtual int estimate_frame_tokens(const JpegFrame& frame) const = 0;

  /// Serializes `request`. It may use `client` to upload the frames that exceed the inline size
  /// limit.
  [[nodiscard]] virtual HttpRequest build_http_request(const ChatRequest& request,
                                                       HttpClient& client) = 0;
  /// Adds the contents of `event`, which must not be an error, to `response`.
  virtual void read_event(const Json& event, ChatResponse& response) const = 0;
  /// Updates `model_error` from the provider-specific fields of the server's `error_object`.
  virtual void classify_error(const Json& error_object, ModelError& model_error) const = 0;
  /// Throws if the frames exceed the context length of a server whose reported token usage does not
  /// indicate dropped frames.
  virtual void check_context_length(const ChatRequest& /*request*/, ChatResponse& /*response*/,
                                    HttpClient& /*client*/) const {}

  /// Converts the error in `body` into a ModelError. `status_code` is the HTTP status code, or 0
  /// for an error event in a response stream.
  [[nodiscard]] ModelError parse_error_response(long status_code, const std::string& body) const;
  /// Throws a ModelError unless `response` has a 2xx status.
  void require_success(const HttpResponse& response) const;
};

[[nodiscard]] std::unique_ptr<Provider> make_openai_provider(const ModelSettings& settings,
                                                             const Url& url);
[[nodiscard]] std::unique_ptr<Provider> make_gemini_provider(const ModelSettings& settings,
                                                             const Url& url);

[[nodiscard]] Json make_usage_json(std::optional<std::int64_t> prompt_token_count,
                                   std::optional<std::int64_t> completion_token_count);
/// Returns a permanent error that quotes `response_text`. `problem_description` follows "the
/// response" in the message, as in "contains no cut".
[[nodiscard]] ModelError make_invalid_response_error(std::string_view problem_description,
                                                     const std::string& response_text);

/// Merges `extra_json` into the object `fields`, and serializes it without the closing brace.
[[nodiscard]] std::string serialize_request_prefix(const Json& fields,
                                                   const std::string& extra_json);
/// Returns the number of 32x32 pixel patches in `frame`. Most open-weight models use one token per
/// patch.
[[nodiscard]] inline int count_patches(const JpegFrame& frame) {
  return ((frame.width + 31) / 32) * ((frame.height + 31) / 32);
}

}  // namespace medit
