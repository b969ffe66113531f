#include "medit/mllm/endpoint.h"

#include <glib.h>

#include <optional>

#include "medit/mllm/curl/curl_backend.h"
#include "medit/util/error.h"
#include "support/check.h"

namespace medit {
namespace {

std::string resolve_key(const std::string& url, const std::string& key_file_path = "") {
  const auto headers =
      ApiKey{Url::from_string(url), key_file_path, "api.example", {"PROVIDER_KEY"}}.make_headers(
          "");
  return headers.empty() ? "none" : headers[0];
}

TEST(provider_key_variable_is_used_only_for_provider_host) {
  install_curl_backend();
  g_unsetenv("MEDIT_API_KEY");
  g_setenv("PROVIDER_KEY", "provider-key", TRUE);
  EXPECT_EQ(resolve_key("https://API.example/v1"), "provider-key");
  for (const char* url : {"https://api.example.test/v1", "https://test/api.example",
                          "http://127.0.0.1:1", "https://test#@api.example"})
    EXPECT_EQ(resolve_key(url), "none");
  EXPECT_ERROR(resolve_key("http://api.example/v1"), "unencrypted");
}

TEST(unencrypted_key_is_allowed_only_for_loopback_host) {
  install_curl_backend();
  g_setenv("MEDIT_API_KEY", "medit-key", TRUE);
  for (const char* url :
       {"http://localhost:1/v1", "http://127.0.0.2", "http://[::1]:1", "https://a.example"})
    EXPECT_EQ(resolve_key(url), "medit-key");
  for (const char* url :
       {"http://127.0.0.1.example", "http://localhost.example", "http://192.0.2.1"})
    EXPECT_ERROR(resolve_key(url), "unencrypted");
}

TEST(key_file_overrides_environment_and_is_validated) {
  install_curl_backend();
  g_setenv("MEDIT_API_KEY", "medit-key", TRUE);
  EXPECT_EQ(resolve_key("https://a.example", test::write_file("api_key.txt",
                                                              "\xEF\xBB\xBF"
                                                              "file-key\r\n")),
            "file-key");
  EXPECT_ERROR(resolve_key("https://a.example", test::write_file("api_key.txt", "a\r\nX: b")),
               "printable ASCII");
}

TEST(missing_or_malformed_key_is_not_authorized) {
  install_curl_backend();
  for (const std::string& key_file_path :
       {std::string{"missing_key.txt"}, test::write_file("empty_key.txt", ""),
        test::write_file("key_with_space.txt", "a b"),
        test::write_file("invalid_utf8_key.txt", "\xFF")}) {
    std::optional<ErrorCode> error_code;
    try {
      resolve_key("https://a.example", key_file_path);
    } catch (const Error& error) {
      error_code = error.code;
    }
    EXPECT(error_code == ErrorCode::not_authorized);
  }
}

TEST(endpoint_with_credentials_is_rejected_and_omitted_from_error) {
  install_curl_backend();
  for (const char* url : {"https://me:hunter2@a.example", "https://a.example/v1?key=hunter2",
                          "file:///hunter2", "hunter2"}) {
    const std::string error_message =
        test::get_error_message([&] { std::ignore = Url::from_string(url); });
    EXPECT(error_message.starts_with("the endpoint must") && !error_message.contains("hunter2"));
  }
}

TEST(request_url_preserves_endpoint_query) {
  install_curl_backend();
  EXPECT_EQ(Url::from_string("https://a.example/v1/?version=2").build_request_url("/x"),
            "https://a.example:443/x?version=2");
}

}  // namespace
}  // namespace medit
