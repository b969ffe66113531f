#include "medit/mllm/event_stream.h"

#include <format>
#include <utility>

#include "medit/mllm/model_error.h"
#include "medit/util/strings.h"

namespace medit {

void EventStream::parse_chunk(std::string_view bytes) {
  for (const char byte : bytes) {
    const bool is_crlf = std::exchange(is_after_carriage_return_, byte == '\r') && byte == '\n';
    if (byte != '\r' && byte != '\n') {
      pending_line_ += byte;
    } else if (!is_crlf) {
      process_line();
    }
  }
  if (pending_line_.size() + pending_data_.size() > kMaxEventBytes) {
    throw ModelError{
        ErrorCode::invalid_response, ModelError::Kind::permanent,
        std::format("a response event exceeds the size limit of {} MiB", kMaxEventBytes >> 20)};
  }
}

void EventStream::process_line() {
  const std::string line = std::exchange(pending_line_, {});
  if (!is_format_detected_ && !trim_whitespace(line).empty()) {
    is_format_detected_ = true;
    is_plain_json_ =
        trim_whitespace(line).starts_with('{') || trim_whitespace(line).starts_with('[');
  }
  if (is_plain_json_) {
    pending_data_ += line + "\n";
  } else if (line.starts_with("data:")) {
    pending_data_ += line.substr(line.find(':') + 1) + "\n";
  } else if (line.empty() && !trim_whitespace(pending_data_).empty()) {
    on_event_(std::string{trim_whitespace(std::exchange(pending_data_, {}))});
  }
}

void EventStream::finish_parsing() {
  process_line();
  is_plain_json_ = false;
  process_line();
}

}  // namespace medit
