#pragma once

#include <cstdint>
#include <format>
#include <source_location>
#include <string>

/// Debug logging for components that must not depend on GStreamer. gstutil/debug_categories.h
/// routes it to the GStreamer log; without a sink it is discarded.
namespace medit {

/// The component that emits a log message. Its GStreamer debug category is `medit-` and the
/// enumerator's name.
enum class LogCategory : std::uint8_t {
  timeline,
  dataset,
  response,
  eval,
  plan,
  mllm,
  codec,
  demux,
  decode,
  session,
  mux,
  splice,
  audio,
  playback,
  sampling,
  render,
  batch,
  tasks,
  train
};

/// The severity of a log message. Each value equals the corresponding GstDebugLevel.
enum class LogLevel : std::uint8_t { info = 4, debug = 5 };

struct LogSink {
  bool (*is_level_enabled)(LogCategory category, LogLevel level);
  void (*write_message)(LogCategory category, LogLevel level, const std::source_location& location,
                        const std::string& message);
};

/// Sets the process-wide sink. `sink` must have static storage duration.
void set_log_sink(const LogSink& sink);
[[nodiscard]] bool is_log_enabled(LogCategory category, LogLevel level);
/// Writes `message` to the sink. is_log_enabled() must have returned true for `category` and
/// `level`.
void write_log(LogCategory category, LogLevel level, const std::string& message,
               const std::source_location& location = std::source_location::current());

}  // namespace medit

/// Logs a std::format message. The arguments are evaluated only if the level is enabled.
#define MEDIT_LOG(category, level, ...)                                               \
  (::medit::is_log_enabled(::medit::LogCategory::category, ::medit::LogLevel::level)  \
       ? ::medit::write_log(::medit::LogCategory::category, ::medit::LogLevel::level, \
                            std::format(__VA_ARGS__))                                 \
       : void())
/// Logs a decision that is made once per file or job: a plan, a fallback or a retry.
#define MEDIT_INFO(category, ...) MEDIT_LOG(category, info, __VA_ARGS__)
/// Logs a step that is repeated for each cut, segment or request.
#define MEDIT_DEBUG(category, ...) MEDIT_LOG(category, debug, __VA_ARGS__)
