#pragma once

#include <optional>

#include "medit/util/error.h"
#include "medit/util/time.h"

namespace medit {

/// The failure of a request to a model. `code` is its cause: not_authorized, connection_failed,
/// request_failed or invalid_response.
struct ModelError : Error {
  /// The retry class of the failure.
  enum class Kind {
    transient,    ///< A retry may succeed.
    too_large,    ///< A retry with fewer frames may succeed.
    unreachable,  ///< The host cannot be resolved, or does not accept the connection.
    permanent,    ///< This request cannot succeed.
    fatal,        ///< No request can succeed, as with an invalid key or an exhausted quota.
  };

  ModelError(ErrorCode error_code, Kind error_kind, const std::string& message)
      : Error{error_code, "{}", message}, kind{error_kind} {}

  Kind kind;
  std::optional<Time> retry_delay;  ///< The delay that the server requests before a retry.
  /// For Kind::too_large: the server's limit divided by the size of the request.
  double capacity_ratio = 0.5;
  std::string response_text;  ///< The response text that was received before the failure.
};

}  // namespace medit
