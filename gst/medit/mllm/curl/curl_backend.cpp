#include "medit/mllm/curl/curl_backend.h"

#include <curl/curl.h>
#include <glib.h>

#include <algorithm>
#include <exception>
#include <format>

#include "medit/mllm/http_backend.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = ModelError::Kind;

constexpr std::size_t kMaxBufferedBodyBytes = 1 << 20;

/// The libcurl easy handle and callback state of one request.
class Transfer {
 public:
  Transfer(const HttpRequest& request, const HttpClient::BodyCallback& on_body, CURLM* multi_handle,
           bool is_loopback_host)
      : body_{request.body}, on_body_{on_body}, multi_handle_{multi_handle} {
    for (const std::string& header : request.headers)
      headers_ = curl_slist_append(headers_, header.c_str());
    set_option(CURLOPT_URL, request.url.c_str());
    set_option(CURLOPT_PROTOCOLS_STR, "http,https");
    set_option(CURLOPT_NOSIGNAL, 1L);
    set_option(CURLOPT_CONNECTTIMEOUT, 30L);
    set_option(CURLOPT_TCP_KEEPALIVE, 1L);
    set_option(CURLOPT_USERAGENT, "gst-medit/" MEDIT_VERSION);
    set_option(CURLOPT_HTTPHEADER, headers_);
    if (is_loopback_host) set_option(CURLOPT_NOPROXY, "*");
    if (const char* ca_file_path = g_getenv("SSL_CERT_FILE"))
      set_option(CURLOPT_CAINFO, ca_file_path);
    set_callback<&Transfer::on_header>(CURLOPT_HEADERFUNCTION, CURLOPT_HEADERDATA);
    set_callback<&Transfer::on_body_data>(CURLOPT_WRITEFUNCTION, CURLOPT_WRITEDATA);
    if (body_.get_byte_count() > 0) {
      set_option(CURLOPT_POST, 1L);
      set_option(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body_.get_byte_count()));
      set_option(CURLOPT_EXPECT_100_TIMEOUT_MS, 50L);
      set_callback<&Transfer::read_request_body>(CURLOPT_READFUNCTION, CURLOPT_READDATA);
    }
    curl_multi_add_handle(multi_handle_, easy_handle_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_multi_remove_handle(multi_handle_, easy_handle_);
    curl_easy_cleanup(easy_handle_);
    curl_slist_free_all(headers_);
  }

  /// Performs the I/O that does not block. Returns the result code if the transfer has ended.
  std::optional<CURLcode> perform_io() {
    int running_transfer_count = 0;
    curl_multi_perform(multi_handle_, &running_transfer_count);
    if (callback_exception_) std::rethrow_exception(callback_exception_);
    int queued_message_count = 0;
    const CURLMsg* message = curl_multi_info_read(multi_handle_, &queued_message_count);
    return message ? std::optional{message->data.result} : std::nullopt;
  }

  HttpResponse response;
  Clock::time_point last_progress_time = Clock::now();

 private:
  template <typename Value>
  void set_option(CURLoption option, Value value) {
    curl_easy_setopt(easy_handle_, option, value);
  }

  template <std::size_t (Transfer::*method)(char*, std::size_t)>
  void set_callback(CURLoption function_option, CURLoption data_option) {
    set_option(data_option, this);
    set_option(
        function_option,
        +[](char* bytes, std::size_t, std::size_t byte_count,
            void* user_data) noexcept -> std::size_t {
          try {
            return (static_cast<Transfer*>(user_data)->*method)(bytes, byte_count);
          } catch (...) {
            static_cast<Transfer*>(user_data)->callback_exception_ = std::current_exception();
            // This value differs from any byte count, so it aborts a write callback too.
            return CURL_READFUNC_ABORT;
          }
        });
  }

  std::size_t read_request_body(char* buffer, std::size_t buffer_size) {
    std::size_t offset = 0;
    while (offset < buffer_size &&
           (!unsent_bytes_.empty() || next_chunk_index_ < body_.get_chunk_count())) {
      if (unsent_bytes_.empty())
        unsent_bytes_ = current_chunk_ = body_.read_chunk(next_chunk_index_++);
      const std::size_t copied_byte_count =
          unsent_bytes_.copy(buffer + offset, buffer_size - offset);
      unsent_bytes_.remove_prefix(copied_byte_count);
      offset += copied_byte_count;
    }
    last_progress_time = Clock::now();
    return offset;
  }

  std::size_t on_header(char* bytes, std::size_t byte_count) {
    constexpr std::size_t kMaxHeaderCount = 1000;
    curl_easy_getinfo(easy_handle_, CURLINFO_RESPONSE_CODE, &response.status_code);
    const auto match_groups = regex_search_icase(R"(^([\w-]+):\s*(.*?)\s*$)", {bytes, byte_count});
    if (!match_groups.empty()) response.headers[to_lowercase(match_groups[1])] = match_groups[2];
    return response.headers.size() > kMaxHeaderCount ? 0 : byte_count;
  }

  std::size_t on_body_data(char* bytes, std::size_t byte_count) {
    if (on_body_ && response.has_success_status()) {
      if (on_body_({bytes, byte_count})) last_progress_time = Clock::now();
      return byte_count;
    }
    response.body.append(bytes, byte_count);
    return response.body.size() > kMaxBufferedBodyBytes ? 0 : byte_count;
  }

  const RequestBody& body_;
  const HttpClient::BodyCallback& on_body_;
  CURLM* multi_handle_;
  CURL* easy_handle_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  std::size_t next_chunk_index_ = 0;
  std::string current_chunk_;
  std::string_view unsent_bytes_;
  std::exception_ptr callback_exception_;
};

Kind classify_curl_error(CURLcode result_code) {
  switch (result_code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_UNSUPPORTED_PROTOCOL:
      return Kind::fatal;
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
      return Kind::unreachable;
    default:
      return Kind::transient;
  }
}

ModelError make_connection_error(CURLcode result_code) {
  return {ErrorCode::connection_failed, classify_curl_error(result_code),
          std::format("the connection failed: {}", curl_easy_strerror(result_code))};
}

class CurlClient final : public HttpClient {
 public:
  CurlClient(bool is_loopback_host, Time timeout, std::stop_token stop_token)
      : is_loopback_host_{is_loopback_host},
        timeout_{timeout},
        stop_token_{std::move(stop_token)} {}

  HttpResponse send_request(const HttpRequest& request, const BodyCallback& on_body) override {
    Transfer transfer{request, on_body, multi_handle_.get(), is_loopback_host_};
    const std::stop_callback wakeup_callback{stop_token_,
                                             [&] { curl_multi_wakeup(multi_handle_.get()); }};
    for (;;) {
      throw_if_stop_requested(stop_token_);
      if (const auto result_code = transfer.perform_io()) {
        // A server that rejects a request may close the connection before the upload ends.
        if (*result_code == CURLE_OK || transfer.response.status_code >= 300)
          return std::move(transfer.response);
        throw make_connection_error(*result_code);
      }
      const Time remaining_time = timeout_ - (Clock::now() - transfer.last_progress_time);
      if (remaining_time <= 0s)
        throw ModelError{ErrorCode::connection_failed, Kind::transient,
                         std::format("timeout: the server made no progress for {} s",
                                     format_number(to_seconds(timeout_)))};
      curl_multi_poll(multi_handle_.get(), nullptr, 0,
                      static_cast<int>(std::min<Time>(remaining_time, 1s) / 1ms) + 1, nullptr);
    }
  }

  [[nodiscard]] const std::stop_token& get_stop_token() const override { return stop_token_; }

 private:
  bool is_loopback_host_;
  Time timeout_;
  std::stop_token stop_token_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_handle_{curl_multi_init(),
                                                                      curl_multi_cleanup};
};

class CurlBackend final : public HttpBackend {
 public:
  [[nodiscard]] std::optional<UrlComponents> parse_url(const std::string& url) const override {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_handle{curl_url(),
                                                                         curl_url_cleanup};
    if (curl_url_set(url_handle.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return {};
    const auto get_component = [&](CURLUPart component) {
      char* component_text = nullptr;
      curl_url_get(url_handle.get(), component, &component_text, CURLU_DEFAULT_PORT);
      const std::unique_ptr<char, decltype(&curl_free)> component_owner{component_text, curl_free};
      return std::string{component_text ? component_text : ""};
    };
    return UrlComponents{.scheme = get_component(CURLUPART_SCHEME),
                         .user = get_component(CURLUPART_USER),
                         .password = get_component(CURLUPART_PASSWORD),
                         .host = get_component(CURLUPART_HOST),
                         .port = get_component(CURLUPART_PORT),
                         .path = get_component(CURLUPART_PATH),
                         .query = get_component(CURLUPART_QUERY)};
  }

  [[nodiscard]] std::optional<std::time_t> parse_date(const std::string& date_text) const override {
    const std::time_t unix_time = curl_getdate(date_text.c_str(), nullptr);
    return unix_time < 0 ? std::nullopt : std::optional{unix_time};
  }

  [[nodiscard]] std::unique_ptr<HttpClient> make_client(bool is_loopback_host, Time timeout,
                                                        std::stop_token stop_token) const override {
    // The first client initialises libcurl, so that a process that sends no request does not
    // initialise TLS.
    [[maybe_unused]] static const CURLcode init_result = curl_global_init(CURL_GLOBAL_DEFAULT);
    return std::make_unique<CurlClient>(is_loopback_host, timeout, std::move(stop_token));
  }
};

}  // namespace

void install_curl_backend() {
  static const CurlBackend kBackend;
  set_http_backend(kBackend);
}

}  // namespace medit
