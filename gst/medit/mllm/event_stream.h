#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace medit {

/// Parses server-sent events incrementally. A plain JSON body, from a server that does not stream,
/// is reported as one event.
class EventStream {
 public:
  static constexpr std::size_t kMaxEventBytes = 8 << 20;

  explicit EventStream(std::function<void(const std::string& event_data)> on_event)
      : on_event_{std::move(on_event)} {}

  /// Calls `on_event` for each event that `bytes` completes. Throws a ModelError if the pending
  /// event exceeds kMaxEventBytes.
  void parse_chunk(std::string_view bytes);
  /// Calls `on_event` for the pending event, even if its terminating blank line is missing.
  void finish_parsing();

 private:
  void process_line();

  std::function<void(const std::string&)> on_event_;
  std::string pending_line_, pending_data_;
  bool is_after_carriage_return_ = false;
  bool is_format_detected_ = false;
  bool is_plain_json_ = false;
};

}  // namespace medit
