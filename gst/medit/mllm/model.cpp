#include "medit/mllm/model.h"

#include <glib.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "medit/mllm/event_stream.h"
#include "medit/mllm/http_backend.h"
#include "medit/util/log.h"
#include "medit/util/strings.h"
#include "medit/util/threads.h"

namespace medit {
namespace {

using Kind = ModelError::Kind;
using FinishReason = ChatResponse::FinishReason;

constexpr std::size_t kMaxReasoningBytes = 4 << 20;
/// The lower limit for subsampling; fewer frames are insufficient for choosing cuts.
constexpr std::size_t kMinFrameCount = 8;

/// Returns the endpoint's URL. Throws if `settings` are incomplete or malformed.
Url parse_endpoint_url(const ModelSettings& settings) {
  if (settings.endpoint_url.empty())
    throw Error{ErrorCode::invalid_argument, "endpoint is not set, and has no default"};
  if (settings.model_name.empty()) throw Error{ErrorCode::invalid_argument, "model is not set"};
  try {
    if (!settings.extra_json.empty()) std::ignore = Json::parse(settings.extra_json).get_members();
  } catch (const Error& error) {
    throw Error{ErrorCode::invalid_argument, "invalid value for extra: {}", error.what()};
  }
  return Url::from_string(settings.endpoint_url);
}

std::unique_ptr<Provider> make_provider(const ModelSettings& settings, const Url& url) {
  const bool is_gemini_url =
      url.path.ends_with("/v1beta") || (url.host == "generativelanguage.googleapis.com" &&
                                        regex_search_icase("/openai", url.path).empty());
  const std::string provider_name = to_lowercase(settings.provider_name);
  if (provider_name == "gemini" || (provider_name.empty() && is_gemini_url))
    return make_gemini_provider(settings, url);
  if (provider_name == "openai" || provider_name.empty())
    return make_openai_provider(settings, url);
  throw Error{ErrorCode::invalid_argument, "invalid provider {}: expected openai or gemini",
              quote_text(provider_name)};
}

void check_finish_reason(const ChatResponse& response, int max_token_count) {
  const std::string quoted_detail = quote_text(response.finish_detail);
  if (response.finish_reason == FinishReason::none)
    throw ModelError{ErrorCode::invalid_response, Kind::transient,
                     "the response stream ended without a finish reason"};
  if (response.finish_reason == FinishReason::refused)
    throw ModelError{ErrorCode::request_failed, Kind::permanent,
                     "the model refused the request: " + quoted_detail};
  if (response.finish_reason == FinishReason::truncated) {
    throw ModelError{ErrorCode::request_failed, Kind::permanent,
                     std::format("the response was truncated (finish reason {}) by max-tokens={} "
                                 "or by the model's context length",
                                 quoted_detail, max_token_count)};
  }
}

/// Accumulates the events of one attempt into a ChatResponse.
class ResponseReader {
 public:
  ResponseReader(const Provider& provider, const ResponseListener& listener)
      : provider_{provider}, listener_{listener} {}

  /// Returns true if `bytes` added generated text, reasoning or a finish reason.
  bool parse_chunk(std::string_view bytes) {
    const std::size_t previous_size = get_generated_size();
    event_stream_.parse_chunk(bytes);
    return get_generated_size() > previous_size;
  }
  void finish_parsing() { event_stream_.finish_parsing(); }

  ChatResponse response;

 private:
  [[nodiscard]] std::size_t get_generated_size() const {
    return response.text.size() + response.reasoning_byte_count + response.finish_detail.size();
  }

  void on_event(const std::string& event_data) {
    if (event_data == "[DONE]") return;
    const std::size_t previous_text_size = response.text.size();
    const Json document = parse_server_json(provider_.get_api_key().redact_key(event_data));
    for (const Json& event : document.has_type(Json::Type::array) ? document.get_elements()
                                                                  : std::vector(1, document)) {
      if (event.find_nested_member("error") || get_json_string(event, "object") == "error")
        throw provider_.parse_error_response(0, event.serialize());
      provider_.read_event(event, response);
    }
    if (response.text.size() > Model::kMaxResponseBytes ||
        get_generated_size() > Model::kMaxResponseBytes + kMaxReasoningBytes) {
      throw ModelError{ErrorCode::invalid_response, Kind::permanent,
                       std::format("the response exceeds the size limit of {} MiB",
                                   Model::kMaxResponseBytes >> 20)};
    }
    listener_.on_text(std::string_view{response.text}.substr(previous_text_size));
  }

  const Provider& provider_;
  const ResponseListener& listener_;
  EventStream event_stream_{[this](const std::string& event_data) { on_event(event_data); }};
};

std::size_t get_total_base64_size(const std::vector<JpegFrame>& frames) {
  std::size_t total_bytes = 0;
  for (const JpegFrame& frame : frames) total_bytes += get_base64_size(frame.jpeg_data->size());
  return total_bytes;
}

}  // namespace

std::vector<JpegFrame> subsample_frames(const std::vector<JpegFrame>& frames,
                                        std::size_t frame_count) {
  if (frame_count >= frames.size()) return frames;
  std::vector<JpegFrame> selected_frames;
  selected_frames.reserve(frame_count);
  for (std::size_t i = 0; i < frame_count; ++i)
    selected_frames.push_back(frames[(2 * i + 1) * frames.size() / (2 * frame_count)]);
  return selected_frames;
}

std::vector<JpegFrame> subsample_to_limits(const std::vector<JpegFrame>& frames,
                                           ProviderLimits limits) {
  std::vector<JpegFrame> selected_frames = frames;
  while (selected_frames.size() > 1 &&
         get_total_base64_size(selected_frames) > limits.max_image_bytes)
    selected_frames = subsample_frames(frames, selected_frames.size() * 9 / 10);
  if (selected_frames.size() < frames.size()) {
    MEDIT_INFO(mllm, "falling back from {} to {} frames: the base64 size limit is {} bytes",
               frames.size(), selected_frames.size(), limits.max_image_bytes);
  }
  return selected_frames;
}

Model::Model(ModelSettings settings)
    : settings_{std::move(settings)},
      url_{parse_endpoint_url(settings_)},
      provider_{make_provider(settings_, url_)} {
  MEDIT_INFO(mllm, "using model {} at {} with provider {}", quote_text(settings_.model_name),
             url_.origin, provider_->get_name());
}

ChatResponse Model::attempt_request(const ChatRequest& request, HttpClient& client,
                                    const ResponseListener& listener) const {
  ResponseReader reader{*provider_, listener};
  ChatResponse& response = reader.response;
  try {
    try {
      provider_->require_success(
          client.send_request(provider_->build_http_request(request, client),
                              [&](std::string_view bytes) { return reader.parse_chunk(bytes); }));
      reader.finish_parsing();
    } catch (const Error& error) {
      // Json throws invalid_data. No ModelError has that code, so each one propagates unchanged.
      if (error.code != ErrorCode::invalid_data) throw;
      throw ModelError{ErrorCode::invalid_response, Kind::transient,
                       std::format("cannot parse the server's response: {}", error.what())};
    }
    check_finish_reason(response, settings_.max_token_count);
    provider_->check_context_length(request, response, client);
    check_dropped_frames(request, response);
  } catch (ModelError& error) {
    error.response_text = provider_->get_api_key().redact_key(response.text);
    throw;
  }
  response.text = provider_->get_api_key().redact_key(response.text);
  return response;
}

/// Throws if the server reports fewer prompt tokens than the frames of `request` need. The default
/// minimum per frame and label is a lower bound for common models.
void Model::check_dropped_frames(const ChatRequest& request, ChatResponse& response) const {
  constexpr int kLabelTokenCount = 4;
  constexpr int kMinTokensPerImage = 56;
  const std::vector<JpegFrame> frames = request.get_frames();
  const bool has_token_count_override = settings_.tokens_per_frame > 0;
  // llama-server rejects a request that exceeds its context instead of dropping frames.
  if (frames.empty() ||
      (response.server_type == ChatResponse::ServerType::llama && !has_token_count_override))
    return;
  if (!response.prompt_token_count) {
    response.warnings.emplace_back(
        "the server reports no token usage, so dropped frames cannot be detected");
    return;
  }
  std::int64_t min_token_count = 0;
  for (const JpegFrame& frame : frames)
    min_token_count +=
        has_token_count_override
            ? settings_.tokens_per_frame
            : kLabelTokenCount + std::min(kMinTokensPerImage, count_patches(frame) / 2);
  if (*response.prompt_token_count >= min_token_count) return;
  throw ModelError{
      ErrorCode::request_failed, Kind::permanent,
      std::format("the server dropped frames: it reports {} prompt tokens, but the minimum for {} "
                  "is {}; increase its context length or reduce the frame count",
                  *response.prompt_token_count, format_count(frames.size(), "frame"),
                  min_token_count)};
}

ChatResponse Model::send_request(const ChatRequest& request, const std::stop_token& stop_token,
                                 const ResponseListener& listener) const {
  const auto client =
      get_http_backend().make_client(url_.has_loopback_host(), settings_.timeout, stop_token);
  MEDIT_DEBUG(mllm, "sending a request with {} to {}",
              format_count(request.get_frames().size(), "frame"), url_.origin);
  for (int attempt_count = 1;; ++attempt_count) {
    try {
      return attempt_request(request, *client, listener);
    } catch (const ModelError& error) {
      const double backoff_seconds =
          std::min(0.25 * std::exp2(attempt_count), 30.0) * g_random_double_range(0.75, 1);
      const Time retry_delay =
          error.retry_delay.value_or(std::chrono::duration_cast<Time>(backoff_seconds * 1s));
      std::string error_message = std::format("{}: {}", url_.origin, error.what());
      if (retry_delay > kMaxRetryDelay)
        error_message +=
            std::format("; the requested retry delay of {} s exceeds the limit of {} s",
                        retry_delay / 1s, kMaxRetryDelay / 1s);
      const bool is_retryable = error.kind == Kind::transient || error.kind == Kind::unreachable;
      if (!is_retryable || attempt_count > settings_.max_retry_count ||
          retry_delay > kMaxRetryDelay) {
        ModelError final_error{
            error.code, error.kind,
            attempt_count > 1 ? std::format("{} (after {} attempts)", error_message, attempt_count)
                              : error_message};
        final_error.capacity_ratio = error.capacity_ratio;
        final_error.response_text = error.response_text;
        throw std::move(final_error);
      }
      MEDIT_INFO(mllm, "retry {} of {} in {:.1f} s: {}", attempt_count, settings_.max_retry_count,
                 to_seconds(retry_delay), provider_->get_api_key().redact_key(error_message));
      listener.on_retry(
          std::format("{}; retrying in {:.1f} s", error_message, to_seconds(retry_delay)));
      wait_for_delay_or_cancel(retry_delay, stop_token);
    }
  }
}

ChatResponse Model::send_frames(std::vector<JpegFrame>& frames, bool can_subsample,
                                const RequestBuilder& build_request,
                                const std::stop_token& stop_token,
                                const ResponseListener& listener) const {
  // The remainder of the context is reserved for the response.
  constexpr double kMaxPromptRatio = 0.8;
  const std::vector<JpegFrame> all_frames = frames;
  if (can_subsample) frames = subsample_to_limits(all_frames, provider_->get_limits());
  for (;;) {
    try {
      ChatResponse response = send_request(build_request(frames), stop_token, listener);
      if (frames.size() < all_frames.size())
        response.warnings.push_back(
            std::format("only {} of {} frames were sent because of the server's limits",
                        frames.size(), all_frames.size()));
      return response;
    } catch (const ModelError& error) {
      const auto reduced_frame_count =
          static_cast<std::size_t>(kMaxPromptRatio * std::min(error.capacity_ratio, 1.0) *
                                   static_cast<double>(frames.size()));
      if (error.kind != Kind::too_large || !can_subsample || reduced_frame_count < kMinFrameCount)
        throw;
      MEDIT_INFO(mllm, "falling back from {} to {} frames: {}", frames.size(), reduced_frame_count,
                 provider_->get_api_key().redact_key(error.what()));
      listener.on_retry(
          std::format("{}; retrying with {} frames", error.what(), reduced_frame_count));
      frames = subsample_frames(all_frames, reduced_frame_count);
    }
  }
}

Json Model::build_settings_json(const Prompt& prompt,
                                const std::optional<SamplingParams>& sampling_params) const {
  Json settings_json = Json::make_object(
      {{"provider", Json::make_string(provider_->get_name())},
       {"schema", Json::make_boolean(settings_.use_schema)},
       {"max_tokens", Json::make_integer(settings_.max_token_count)},
       {"prompt_hash", Json::make_string(compute_digest(prompt.get_text(), 12))}});
  if (!settings_.extra_json.empty())
    settings_json.set_member("extra", Json::parse(settings_.extra_json));
  if (!sampling_params) return settings_json;
  if (sampling_params->fps > 0)
    settings_json.set_member("fps", Json::make_number(sampling_params->fps));
  if (sampling_params->frame_count > 0)
    settings_json.set_member("frames", Json::make_integer(sampling_params->frame_count));
  if (sampling_params->width > 0)
    settings_json.set_member("width", Json::make_integer(sampling_params->width));
  settings_json.set_member("exact", Json::make_boolean(sampling_params->is_exact));
  settings_json.set_member("jpeg_quality", Json::make_integer(sampling_params->jpeg_quality));
  return settings_json;
}

std::int64_t Model::estimate_tokens(const ChatRequest& request) const {
  constexpr std::int64_t kBytesPerToken = 3;
  std::int64_t token_count = 0;
  for (const auto& part : request.parts) {
    const auto* frame = std::get_if<JpegFrame>(&part);
    if (!frame) {
      token_count += 1 + std::ssize(std::get<std::string>(part)) / kBytesPerToken;
    } else {
      token_count += settings_.tokens_per_frame > 0 ? settings_.tokens_per_frame
                                                    : provider_->estimate_frame_tokens(*frame);
    }
  }
  return token_count;
}

}  // namespace medit
