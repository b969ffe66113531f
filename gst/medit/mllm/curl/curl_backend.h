#pragma once

namespace medit {

/// Makes libcurl the process-wide HttpBackend. It must be called before a Url is parsed or a Model
/// is constructed. It is thread-safe and may be called repeatedly.
void install_curl_backend();

}  // namespace medit
