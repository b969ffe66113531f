#pragma once

#include <cstdint>
#include <format>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace medit {

/// The class of a failure. The elements map each code to a GStreamer error domain and code.
enum class ErrorCode : std::uint8_t {
  read_failed,         ///< A file is missing or unreadable.
  write_failed,        ///< An output cannot be written.
  invalid_argument,    ///< An option or a property has an invalid value.
  invalid_data,        ///< Text or a record is malformed: UTF-8, JSON, CSV or a data set's row.
  invalid_cut_list,    ///< A cut list is malformed or does not fit its source.
  unsupported_format,  ///< A source or an output has a format that is not supported.
  corrupt_stream,      ///< A source is truncated or corrupt.
  encode_failed,       ///< An encoder failed, or its output cannot be spliced.
  missing_element,     ///< A GStreamer element is not installed.
  not_authorized,      ///< An API key is missing, malformed or rejected.
  connection_failed,   ///< A server is unreachable, or a connection broke or timed out.
  request_failed,      ///< A server rejected a request or failed to complete it.
  invalid_response,    ///< A server's or a model's response cannot be parsed or used.
  processing_failed,   ///< Any other failure.
};

/// An error whose what() names the file, the location in it and the cause.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(ErrorCode error_code, std::format_string<Args...> format_string, Args&&... args)
      : std::runtime_error{std::format(format_string, std::forward<Args>(args)...)},
        code{error_code} {}

  ErrorCode code;
  /// For ErrorCode::missing_element: the factory name, or the caps that have no decoder.
  std::string missing_element;
};

/// Runs `operation`, and prefixes `context` to the message of any Error that it throws.
template <typename Operation>
decltype(auto) with_error_context(std::string_view context, Operation&& operation) {
  try {
    return std::forward<Operation>(operation)();
  } catch (const Error& cause) {
    Error error{cause.code, "{}: {}", context, cause.what()};
    error.missing_element = cause.missing_element;
    throw std::move(error);
  }
}

/// Unwinds an operation whose stop token was triggered, as on a flush. It is not a failure.
struct Cancelled : std::exception {};

inline void throw_if_stop_requested(const std::stop_token& stop_token) {
  if (stop_token.stop_requested()) throw Cancelled{};
}

}  // namespace medit
