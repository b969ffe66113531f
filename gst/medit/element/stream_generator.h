#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "medit/gstutil/sync_pipeline.h"

namespace medit {

/// Generates the buffers of every pad of a GstMeditMultiSrc, from PAUSED until READY. Each pad's
/// streaming thread calls it concurrently. All times are output times.
class StreamGenerator {
 public:
  /// Describes one run of one pad's task.
  struct Request {
    GstPad* pad;
    TimeRange output_range;
    bool is_primary_pad;  ///< Whether the pad determines the element's position.
    const std::stop_token& stop_token;
    const SampleCallback& on_sample;
  };

  virtual ~StreamGenerator() = default;

  /// Prepares the input. Each run of a pad's task calls it first.
  virtual void open_input(const std::stop_token& /*stop_token*/) {}
  /// Returns std::nullopt while the duration is unknown. It must not block.
  [[nodiscard]] virtual std::optional<Time> get_duration() const = 0;
  /// Returns the offset of the buffer timestamps on `pad` from output time.
  [[nodiscard]] virtual Time get_timestamp_offset(GstPad* /*pad*/) const { return 0s; }
  /// Returns the sticky events that follow the segment event.
  [[nodiscard]] virtual std::vector<GstRef<GstEvent>> make_sticky_events(
      const Request& /*request*/) {
    return {};
  }
  /// Passes each buffer of `request.output_range` to `request.on_sample`.
  virtual void generate_stream(const Request& request) = 0;
  /// Receives the time of each buffer of the primary pad, before the buffer is pushed.
  virtual void on_position(Time /*position*/) {}

  [[nodiscard]] virtual bool can_seek() const { return false; }
  /// Returns the keyframes before and after `output_time`, which is less than the duration.
  [[nodiscard]] virtual TimeRange find_adjacent_keyframes(Time output_time,
                                                          const std::stop_token& /*stop_token*/) {
    return {output_time, output_time};
  }
  /// Returns whether stopping before the end is an error, as it is for a render.
  [[nodiscard]] virtual bool is_completion_required() const { return false; }
  /// Returns the input that is streamed at `position`, as the prefix of an error message.
  [[nodiscard]] virtual std::string format_location(Time position) const = 0;
};

}  // namespace medit
