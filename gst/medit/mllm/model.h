#pragma once

#include "medit/mllm/prompt.h"
#include "medit/plan/sampling_params.h"

namespace medit {

/// Callbacks for a streamed response.
struct ResponseListener {
  /// Receives each new chunk of the response text.
  std::function<void(std::string_view)> on_text = [](std::string_view) {};
  /// Receives the `reason` before each retry, which invalidates the text received so far. It may
  /// throw.
  std::function<void(const std::string& reason)> on_retry = [](const std::string&) {};
};

/// Builds the request for a subset of the frames.
using RequestBuilder = std::function<ChatRequest(const std::vector<JpegFrame>&)>;

/// A client for one model at one endpoint. It is thread-safe.
class Model {
 public:
  static constexpr std::size_t kMaxResponseBytes = 1 << 20;
  static constexpr Time kMaxRetryDelay = 5min;

  /// Throws if `settings` are incomplete or insecure. Sends no request.
  explicit Model(ModelSettings settings);

  [[nodiscard]] const ModelSettings& get_settings() const { return settings_; }
  [[nodiscard]] const Provider& get_provider() const { return *provider_; }

  /// Sends `request`, and retries after transient failures. Throws a ModelError if the response is
  /// incomplete or the server dropped frames.
  [[nodiscard]] ChatResponse send_request(const ChatRequest& request,
                                          const std::stop_token& stop_token,
                                          const ResponseListener& listener = {}) const;

  /// Calls send_request() with `build_request(frames)`. If `can_subsample` is true, subsamples
  /// `frames` until the request fits the server's limits. On return, `frames` holds the frames that
  /// were sent.
  [[nodiscard]] ChatResponse send_frames(std::vector<JpegFrame>& frames, bool can_subsample,
                                         const RequestBuilder& build_request,
                                         const std::stop_token& stop_token,
                                         const ResponseListener& listener = {}) const;

  /// Returns the settings that a response depends on, except the model name.
  [[nodiscard]] Json build_settings_json(
      const Prompt& prompt, const std::optional<SamplingParams>& sampling_params) const;

  [[nodiscard]] std::int64_t estimate_tokens(const ChatRequest& request) const;

 private:
  [[nodiscard]] ChatResponse attempt_request(const ChatRequest& request, HttpClient& client,
                                             const ResponseListener& listener) const;
  void check_dropped_frames(const ChatRequest& request, ChatResponse& response) const;

  ModelSettings settings_;
  Url url_;
  std::unique_ptr<Provider> provider_;
};

/// Returns `frame_count` evenly spaced elements of `frames`, or all of them if
/// `frame_count` is at least `frames.size()`.
[[nodiscard]] std::vector<JpegFrame> subsample_frames(const std::vector<JpegFrame>& frames,
                                                      std::size_t frame_count);
/// Subsamples `frames` until their base64 size is at most `limits.max_image_bytes`, or one remains.
[[nodiscard]] std::vector<JpegFrame> subsample_to_limits(const std::vector<JpegFrame>& frames,
                                                         ProviderLimits limits);

}  // namespace medit
