#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "medit/audio/audio_renderer.h"
#include "medit/element/stream_generator.h"
#include "medit/util/option_spec.h"

namespace medit {

/// Holds the properties of the elements that stream a cut list.
struct EditOptions {
  EditRequest request;
  Time fade_duration = kDefaultFadeDuration;
  bool keep_metadata = false;

  [[nodiscard]] OptionSpecs get_option_specs();
};

/// Identifies the stream that a source pad carries.
struct PadRole {
  StreamId stream_id;
  bool is_rationale = false;

  /// Returns std::nullopt if `pad_name` matches no pad template.
  [[nodiscard]] static std::optional<PadRole> from_pad_name(std::string_view pad_name);
};

/// Generates the tags, subtitles and bus messages of a cut list. A subclass generates its video
/// and audio.
class EditGenerator : public StreamGenerator {
 public:
  /// Throws if `options` lacks the source or the cut list.
  EditGenerator(GstElement* element, EditOptions options);

  void open_input(const std::stop_token& stop_token) override;
  [[nodiscard]] std::optional<Time> get_duration() const override;
  [[nodiscard]] std::vector<GstRef<GstEvent>> make_sticky_events(const Request& request) override;
  void generate_stream(const Request& request) override;
  void on_position(Time position) override;
  [[nodiscard]] TimeRange find_adjacent_keyframes(Time output_time,
                                                  const std::stop_token& stop_token) override;
  [[nodiscard]] std::string format_location(Time position) const override;

 protected:
  virtual void generate_video(const Request& request) = 0;
  virtual void generate_audio(const Request& request, const AudioSettings& audio_settings) = 0;

  [[nodiscard]] GstElement* get_element() const { return element_; }
  /// Returns the session, which exists only after open_input() has returned.
  [[nodiscard]] EditSession& get_session() const { return *session_; }

 private:
  void post_cut_message(const Clip& clip);

  GstElement* element_;
  const EditOptions options_;

  std::mutex open_mutex_;  // Guards open_error_, and session_ until is_session_open_ is set.
  std::exception_ptr open_error_;
  std::unique_ptr<EditSession> session_;
  std::atomic<bool> is_session_open_ = false;

  std::size_t next_clip_index_ = 0;  // Only the primary pad's thread uses it.
};

}  // namespace medit
