#pragma once

#include <condition_variable>
#include <deque>

#include "medit/playback/playback.h"

namespace medit {

/// Plays an edit while cuts are being appended to it. One thread adds cuts, and each stream is
/// played on a dedicated thread.
class LiveEdit {
 public:
  /// Receives, before each cut, the offset to add to its timestamps to obtain running time. The
  /// offset accumulates all the time that playback has stalled waiting for cuts.
  using DelayCallback = std::function<void(Time playback_delay)>;

  explicit LiveEdit(const std::string& source_path);

  /// Opens the source and initialises its decoders, to reduce the latency of the first cut. It must
  /// be called before add_cut().
  void prepare_decoders(const std::stop_token& stop_token);
  /// Appends a cut of `source_range`, and returns any warnings. An invalid cut is skipped with a
  /// warning. `running_time` is the pipeline's running time if it is playing in sync with a clock.
  [[nodiscard]] std::vector<std::string> add_cut(TimeRange source_range, int cut_number,
                                                 std::optional<Time> running_time,
                                                 const std::stop_token& stop_token);
  /// Signals that no more cuts will be added. Throws if the edit has no cuts.
  void mark_edit_complete();

  [[nodiscard]] bool has_cuts() const;
  /// Returns the duration of the edit, or std::nullopt before mark_edit_complete().
  [[nodiscard]] std::optional<Time> get_duration() const;

  /// Passes the frames of each cut to `on_sample`, and returns after the last cut.
  void play_video(const std::stop_token& stop_token, const DelayCallback& on_delay,
                  const SampleCallback& on_sample);
  /// Passes the audio of each cut to `on_sample`, and returns after the last cut.
  void play_audio(const std::stop_token& stop_token, const DelayCallback& on_delay,
                  const SampleCallback& on_sample);

 private:
  struct ScheduledCut {
    Cut cut;
    Time output_start_time{};
    Time playback_delay{};
  };

  [[nodiscard]] EditSession make_session(const ScheduledCut& scheduled_cut,
                                         const std::stop_token& stop_token) const;
  /// Blocks until the cut at `cut_index` is added. Returns std::nullopt if the edit ends before it.
  [[nodiscard]] std::optional<ScheduledCut> wait_for_cut(std::size_t cut_index,
                                                         const std::stop_token& stop_token);
  void decode_cut(std::size_t cut_index, const std::stop_token& stop_token,
                  const SampleCallback& on_sample);

  EditRequest edit_request_;
  Caps video_caps_;

  mutable std::mutex mutex_;
  std::condition_variable_any state_condition_;
  std::deque<ScheduledCut> scheduled_cuts_;
  std::size_t started_cut_count_ = 0;  // The number of cuts whose first frame is decoded.
  Time edit_duration_{};
  bool is_complete_ = false;
};

}  // namespace medit
