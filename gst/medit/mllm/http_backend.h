#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "medit/mllm/http.h"

namespace medit {

/// The components of a URL. An absent component is empty, except that `port` defaults to the
/// scheme's port.
struct UrlComponents {
  std::string scheme, user, password, host, port, path, query;
};

/// The interface to an HTTP library, which libmedit does not link. A binary that uses a model
/// provides the implementation. Each binary has its own static libstdc++, so iostreams and
/// std::error_code must not cross this interface. It is thread-safe.
class HttpBackend {
 public:
  virtual ~HttpBackend() = default;

  /// Parses `url` with the parser that the clients use. Returns nullopt if it is malformed.
  [[nodiscard]] virtual std::optional<UrlComponents> parse_url(const std::string& url) const = 0;
  /// Parses the HTTP date `date_text`. Returns nullopt if it is malformed.
  [[nodiscard]] virtual std::optional<std::time_t> parse_date(
      const std::string& date_text) const = 0;
  /// Returns a client that uses no proxy if `is_loopback_host` is true, and whose requests fail
  /// after `timeout` without progress.
  [[nodiscard]] virtual std::unique_ptr<HttpClient> make_client(
      bool is_loopback_host, Time timeout, std::stop_token stop_token) const = 0;
};

/// Sets the process-wide backend. `backend` must have static storage duration.
void set_http_backend(const HttpBackend& backend);
/// Throws if set_http_backend() has not been called.
[[nodiscard]] const HttpBackend& get_http_backend();

}  // namespace medit
