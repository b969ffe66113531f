#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "medit/mllm/model_error.h"

namespace medit {

/// A request body whose size is known in advance. Base64 chunks are encoded only when they are
/// read.
class RequestBody {
 public:
  void append_bytes(std::string bytes);
  void append_base64(std::shared_ptr<const std::string> bytes);

  /// Returns the size in bytes, after encoding.
  [[nodiscard]] std::size_t get_byte_count() const { return byte_count_; }
  [[nodiscard]] std::size_t get_chunk_count() const { return chunks_.size(); }
  /// Returns the bytes to send for the chunk at `chunk_index`.
  [[nodiscard]] std::string read_chunk(std::size_t chunk_index) const;

 private:
  struct Chunk {
    std::shared_ptr<const std::string> bytes;
    bool should_encode_base64;
  };

  std::vector<Chunk> chunks_;
  std::size_t byte_count_ = 0;
};

[[nodiscard]] inline std::size_t get_base64_size(std::size_t byte_count) {
  return (byte_count + 2) / 3 * 4;
}

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;
  RequestBody body;  ///< The method is GET if this is empty, and POST otherwise.
};

struct HttpResponse {
  long status_code = 0;
  std::map<std::string, std::string> headers;  ///< The keys are the lowercase header names.
  std::string body;  ///< The start of the body; empty if it was passed to a BodyCallback.

  [[nodiscard]] bool has_success_status() const { return status_code >= 200 && status_code < 300; }
  /// Returns the value of the header with the lowercase `header_name`, or "" if there is none.
  [[nodiscard]] std::string get_header(const std::string& header_name) const {
    return headers.contains(header_name) ? headers.at(header_name) : "";
  }
  /// Returns the delay that the Retry-After-Ms or Retry-After header requests.
  [[nodiscard]] std::optional<Time> get_retry_delay() const;
};

/// Sends requests sequentially and reuses the connection. It verifies TLS certificates and does not
/// follow redirects. HttpBackend::make_client() creates one.
class HttpClient {
 public:
  /// Receives a chunk of the response body. Returns true if `bytes` count as progress, which
  /// restarts the timeout, and false for keep-alive data.
  using BodyCallback = std::function<bool(std::string_view bytes)>;

  virtual ~HttpClient() = default;

  /// Sends `request`. The body of a 2xx response is passed to `on_body`, unless that is null.
  /// Throws a ModelError if no complete response arrives, and Cancelled as soon as a stop is
  /// requested.
  virtual HttpResponse send_request(const HttpRequest& request, const BodyCallback& on_body) = 0;

  [[nodiscard]] virtual const std::stop_token& get_stop_token() const = 0;
};

}  // namespace medit
