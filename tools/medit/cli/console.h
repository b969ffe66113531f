#pragma once

#include <chrono>
#include <string_view>

/// Writes the command's diagnostics and progress to stderr. The free functions are thread-safe.
namespace medit {

void print_error(std::string_view text) noexcept;
void print_warning(std::string_view text) noexcept;
void print_note(std::string_view text) noexcept;

/// Draws a progress bar for `completed_fraction`, in [0, 1], if stderr is a terminal. The print
/// functions erase the bar before they write.
void show_progress(double completed_fraction, std::string_view status_text = "");
void hide_progress() noexcept;

/// Reports the number of completed items and the estimated remaining time: in a progress bar if
/// stderr is a terminal, and otherwise in one line per item.
class ProgressReporter {
 public:
  /// `item_name` is the singular noun for an item, such as "video".
  ProgressReporter(std::size_t total_count, std::string_view item_name);
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;
  ~ProgressReporter() { hide_progress(); }

  /// Records one completed item. Calls must not be concurrent.
  void complete_item();

 private:
  std::size_t total_count_;
  std::string_view item_name_;
  std::size_t completed_count_ = 0;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
};

}  // namespace medit
