#pragma once

#include <cstdint>

#include "medit/gstutil/gst_ref.h"

namespace medit {

/// Detects libavcodec error concealment by matching messages in the `libav` debug category.
/// gst-libav outputs a concealed frame as valid, and reports the error only in its debug log.
class DecodeErrorMonitor {
 public:
  /// The monitor must be constructed after the decoder, on the thread that pushes its packets.
  DecodeErrorMonitor();

  /// Returns whether a decoder has logged an error on the calling thread since construction.
  [[nodiscard]] bool has_thread_error() const;
  /// Returns whether any decoder in the process has logged an error since construction, including
  /// on the decoder's internal threads.
  [[nodiscard]] bool has_process_error() const;

 private:
  std::uint64_t initial_thread_error_count_, initial_process_error_count_;
};

/// Installs the log function that detects libavcodec errors and matroskademux parse errors. It must
/// be called before matroskademux runs, which skips to the next cluster after corrupt data and
/// reports that only in its debug log.
void install_error_log_hook();
/// Returns whether matroskademux has logged a parse error on the calling thread since the previous
/// call, and clears that state.
[[nodiscard]] bool take_matroska_parse_error();

/// Returns whether `packet` contains a run of one repeated byte or ends in zeros, as erased storage
/// and incomplete downloads do. Uniform frames and stuffing bytes cause false positives.
[[nodiscard]] bool is_possibly_overwritten(ByteView packet);

}  // namespace medit
