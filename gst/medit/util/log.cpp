#include "medit/util/log.h"

#include <atomic>

namespace medit {
namespace {

std::atomic<const LogSink*> log_sink = nullptr;

}  // namespace

void set_log_sink(const LogSink& sink) { log_sink = &sink; }

bool is_log_enabled(LogCategory category, LogLevel level) {
  const LogSink* sink = log_sink;
  return sink && sink->is_level_enabled(category, level);
}

void write_log(LogCategory category, LogLevel level, const std::string& message,
               const std::source_location& location) {
  log_sink.load()->write_message(category, level, location, message);
}

}  // namespace medit
