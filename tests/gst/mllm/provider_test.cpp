#include "medit/mllm/provider.h"

#include <glib.h>

#include <array>

#include "medit/mllm/curl/curl_backend.h"
#include "support/check.h"

namespace medit {
namespace {

/// No request is sent to this URL.
Url make_loopback_url() {
  install_curl_backend();
  g_unsetenv("MEDIT_API_KEY");
  return Url::from_string("http://127.0.0.1/v1");
}

TEST(http_status_determines_error_code) {
  const Url url = make_loopback_url();
  for (const auto& provider :
       std::array{make_openai_provider({}, url), make_gemini_provider({}, url)}) {
    for (const long status_code : {401, 403})
      EXPECT(provider->parse_error_response(status_code, "").code == ErrorCode::not_authorized);
    for (const long status_code : {307, 400, 413, 429, 503})
      EXPECT(provider->parse_error_response(status_code, "").code == ErrorCode::request_failed);
    EXPECT(provider->parse_error_response(0, R"({"error": {"code": 401}})").code ==
           ErrorCode::not_authorized);
    EXPECT(provider->parse_error_response(0, R"({"error": "busy"})").code ==
           ErrorCode::request_failed);
  }
}

TEST(gemini_invalid_key_with_status_400_is_not_authorized) {
  const auto provider = make_gemini_provider({}, make_loopback_url());
  const ModelError error = provider->parse_error_response(
      400, R"({"error": {"details": [{"reason": "API_KEY_INVALID"}]}})");
  EXPECT(error.code == ErrorCode::not_authorized);
  EXPECT(error.kind == ModelError::Kind::fatal);
}

TEST(retry_after_header_accepts_seconds_and_http_date) {
  install_curl_backend();
  const auto parse_retry_delay = [](const std::string& header_value) {
    return HttpResponse{.headers = {{"retry-after", header_value}}}.get_retry_delay();
  };
  EXPECT(parse_retry_delay("2") == 2s);
  EXPECT(parse_retry_delay("Sun, 06 Nov 1994 08:49:37 GMT") == 0s);
  EXPECT(parse_retry_delay("Fri, 01 Jan 2100 00:00:00 GMT") > 24h);
  EXPECT(!parse_retry_delay("invalid"));
}

}  // namespace
}  // namespace medit
