#include "medit/mllm/http_backend.h"

#include <atomic>

#include "medit/util/error.h"

namespace medit {
namespace {

constinit std::atomic<const HttpBackend*> installed_backend = nullptr;

}  // namespace

void set_http_backend(const HttpBackend& backend) { installed_backend = &backend; }

const HttpBackend& get_http_backend() {
  if (const HttpBackend* backend = installed_backend) return *backend;
  throw Error{ErrorCode::processing_failed,
              "no HTTP backend is installed; call install_curl_backend() first"};
}

}  // namespace medit
