#include "medit/mllm/endpoint.h"

#include <glib.h>

#include <algorithm>
#include <format>

#include "medit/mllm/http_backend.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"
#include "medit/util/text_file.h"

namespace medit {

Url Url::from_string(const std::string& text) {
  // The backend parses `text`, so that the host that is validated is the host that it connects to.
  const UrlComponents components =
      get_http_backend().parse_url(std::string{trim_whitespace(text)}).value_or(UrlComponents{});
  if (components.scheme != "http" && components.scheme != "https")
    throw Error{ErrorCode::invalid_argument,
                "the endpoint must be an http or https URL, such as http://127.0.0.1:8080/v1"};
  if (!components.user.empty() || !components.password.empty() ||
      !regex_search_icase("(^|&)[^=&]*(key|token|secret)=", components.query).empty()) {
    throw Error{
        ErrorCode::invalid_argument,
        "the endpoint must not contain credentials; set MEDIT_API_KEY or api-key-file instead"};
  }
  const std::string host = to_lowercase(components.host);
  return {.is_encrypted = components.scheme == "https",
          .host = host,
          .origin = std::format("{}://{}:{}", components.scheme, host, components.port),
          .path = regex_replace_icase(components.path, "/+$", ""),
          .query = components.query};
}

bool Url::has_loopback_host() const {
  return !regex_search_icase(R"(^(localhost|127(\.\d+){3}|\[::1\])$)", host).empty();
}

std::string Url::build_request_url(std::string_view request_path) const {
  const char* separator = request_path.contains('?') ? "&" : "?";
  return std::format("{}{}{}{}", origin, request_path, query.empty() ? "" : separator, query);
}

ApiKey::ApiKey(const Url& url, const std::string& key_file_path, std::string_view provider_host,
               const std::vector<const char*>& provider_env_names) {
  if (!key_file_path.empty()) {
    try {
      key_ = trim_whitespace(read_text_file(key_file_path, 1 << 20));
    } catch (const Error& error) {
      // The message omits `key_file_path`, because a user may have passed the key itself as the
      // path.
      throw Error{ErrorCode::not_authorized, "api-key-file: {}", error.what()};
    }
    if (key_.empty()) throw Error{ErrorCode::not_authorized, "api-key-file: the file is empty"};
  }
  std::vector<const char*> env_names{"MEDIT_API_KEY"};
  if (url.host == provider_host)
    env_names.insert(env_names.end(), provider_env_names.begin(), provider_env_names.end());
  for (const char* env_name : env_names) {
    if (key_.empty() && g_getenv(env_name)) key_ = trim_whitespace(g_getenv(env_name));
  }
  if (!std::ranges::all_of(key_, [](char character) { return g_ascii_isgraph(character); }))
    throw Error{ErrorCode::not_authorized,
                "the API key must contain only printable ASCII characters other than space"};
  if (!key_.empty() && !url.is_encrypted && !url.has_loopback_host()) {
    throw Error{ErrorCode::invalid_argument,
                "the API key would be sent unencrypted to host {}; use https or an SSH tunnel, or "
                "unset the key",
                url.host};
  }
}

std::vector<std::string> ApiKey::make_headers(std::string_view header_prefix) const {
  if (key_.empty()) return {};
  return {std::string{header_prefix} + key_};
}

std::string ApiKey::redact_key(std::string text) const {
  // A shorter key is a placeholder such as "none", which may occur in `text` as an ordinary word.
  constexpr std::size_t kMinSecretLength = 8;
  if (key_.size() < kMinSecretLength) return text;
  for (auto offset = text.find(key_); offset != std::string::npos; offset = text.find(key_, offset))
    text.replace(offset, key_.size(), "[key]");
  return text;
}

}  // namespace medit
