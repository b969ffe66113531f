#include "medit/mllm/http.h"

#include <glib.h>

#include <algorithm>
#include <ctime>

#include "medit/mllm/http_backend.h"
#include "medit/timeline/time_spec.h"
#include "medit/util/strings.h"

namespace medit {

void RequestBody::append_bytes(std::string bytes) {
  byte_count_ += bytes.size();
  chunks_.emplace_back(std::make_shared<std::string>(std::move(bytes)), false);
}

void RequestBody::append_base64(std::shared_ptr<const std::string> bytes) {
  byte_count_ += get_base64_size(bytes->size());
  chunks_.emplace_back(std::move(bytes), true);
}

std::string RequestBody::read_chunk(std::size_t chunk_index) const {
  const auto& [bytes, should_encode_base64] = chunks_.at(chunk_index);
  if (!should_encode_base64) return *bytes;
  g_autofree gchar* base64_text =
      g_base64_encode(reinterpret_cast<const guchar*>(bytes->data()), bytes->size());
  return base64_text;
}

std::optional<Time> HttpResponse::get_retry_delay() const {
  for (const auto& [header_name, unit_seconds] :
       {std::pair{"retry-after-ms", 1e-3}, {"retry-after", 1.0}}) {
    const std::string header_value = get_header(header_name);
    if (!regex_search_icase(R"(^\d+(\.\d+)?$)", header_value).empty())
      return from_seconds(unit_seconds * g_ascii_strtod(header_value.c_str(), nullptr));
  }
  const auto retry_time = get_http_backend().parse_date(get_header("retry-after"));
  if (!retry_time) return {};
  return from_seconds(std::max(std::difftime(*retry_time, std::time(nullptr)), 0.0));
}

}  // namespace medit
