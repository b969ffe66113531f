#pragma once

#include <gst/gst.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace medit {

/// Finds the PIDs in a transport stream's PMT for which tsdemux creates no pad and posts no
/// warning.
class PmtTracker {
 public:
  /// Records the PIDs in `message` if it is a PMT section. Ignores other element messages.
  void handle_message(GstMessage* message);
  /// Records the PID that is the suffix of `pad_name`, the name of a demuxer's source pad.
  void add_pad(std::string_view pad_name);

  /// Describes each PID of the active program that has no pad, as a noun phrase for warnings.
  [[nodiscard]] std::vector<std::string> get_unsupported_tracks() const;

 private:
  std::map<unsigned, std::set<unsigned>> pids_by_program_;
  std::set<unsigned> exposed_pids_;
};

}  // namespace medit
