#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace medit {

/// The components of an http or https URL.
struct Url {
  /// Throws if `text` has another scheme or contains credentials. The error message never includes
  /// `text`.
  [[nodiscard]] static Url from_string(const std::string& text);

  bool is_encrypted = false;
  std::string host;
  std::string origin;  ///< The scheme, host and port, such as "https://host:443".
  std::string path;    ///< The path, without a trailing slash.
  std::string query;

  [[nodiscard]] bool has_loopback_host() const;
  /// Returns the URL that consists of `origin`, `request_path` and `query`. `request_path` may have
  /// query parameters of its own.
  [[nodiscard]] std::string build_request_url(std::string_view request_path) const;
};

/// An API key. Its value is exposed only in the HTTP header that carries it.
class ApiKey {
 public:
  /// Reads the key from `key_file_path`, else from MEDIT_API_KEY, else from `provider_env_names` if
  /// the host of `url` is `provider_host`. Throws if the key would be sent unencrypted to a host
  /// other than loopback.
  ApiKey(const Url& url, const std::string& key_file_path, std::string_view provider_host,
         const std::vector<const char*>& provider_env_names);

  /// Returns one header that consists of `header_prefix` and the key, or no header if there is no
  /// key.
  [[nodiscard]] std::vector<std::string> make_headers(std::string_view header_prefix) const;
  /// Replaces each occurrence of the key in `text` with "[key]". Servers may echo the key.
  [[nodiscard]] std::string redact_key(std::string text) const;

 private:
  std::string key_;
};

}  // namespace medit
