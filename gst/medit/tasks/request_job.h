#pragma once

#include <functional>
#include <stop_token>

#include "medit/mllm/provider.h"

namespace medit {

/// Describes one request to a model, whose response becomes a row of a ResponseStore.
struct RequestJob {
  std::string display_name;  ///< The name of the job in error and warning messages.
  /// The row's key columns and "settings". If it has "inputs", a stored row with different
  /// inputs does not count as a response.
  Json row_template;
  /// Sends the request and returns the complete row. Throws an Error on failure.
  std::function<Json(const std::stop_token&)> send_request;
};

/// Receives each request of a dry run, which is not sent.
using DryRunCallback = std::function<void(const ChatRequest&)>;

/// Returns `row_template` with the members of `result_columns` and the usage and text of
/// `response`.
[[nodiscard]] Json make_response_row(const Json& row_template, const Json& result_columns,
                                     const ChatResponse& response);

/// Returns `row_template` with an "error", and the partial `response_text` if there is one.
[[nodiscard]] Json make_error_row(const Json& row_template, const std::string& error_message,
                                  const std::string& response_text = "");

}  // namespace medit
