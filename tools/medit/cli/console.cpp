#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <iostream>
#include <mutex>

#include "medit/util/strings.h"
#include "medit/util/time.h"

namespace medit {
namespace {

std::recursive_mutex console_mutex;
bool is_progress_visible = false;

void print_line(std::string_view prefix, std::string_view text) noexcept {
  const std::scoped_lock lock{console_mutex};
  hide_progress();
  // Replace control characters, so that a data set or a server cannot inject escape sequences.
  std::string line{"medit: "};
  line.append(prefix).append(text);
  std::ranges::replace_if(line, [](unsigned char character) { return character < ' '; }, ' ');
  std::cerr << line + '\n';
}

}  // namespace

void print_error(std::string_view text) noexcept { print_line("error: ", text); }

void print_warning(std::string_view text) noexcept { print_line("warning: ", text); }

void print_note(std::string_view text) noexcept { print_line("", text); }

void show_progress(double completed_fraction, std::string_view status_text) {
  constexpr int kBarWidth = 30;
  if (!isatty(STDERR_FILENO)) return;
  completed_fraction = std::clamp(completed_fraction, 0.0, 1.0);
  const std::scoped_lock lock{console_mutex};
  std::cerr << std::format(
      "\r[{:<{}}] {:3.0f}% {}\033[K",
      std::string(static_cast<std::size_t>(completed_fraction * kBarWidth), '#'), kBarWidth,
      completed_fraction * 100, status_text);
  is_progress_visible = true;
}

void hide_progress() noexcept {
  const std::scoped_lock lock{console_mutex};
  if (is_progress_visible) std::cerr << "\r\033[K";
  is_progress_visible = false;
}

ProgressReporter::ProgressReporter(std::size_t total_count, std::string_view item_name)
    : total_count_{total_count}, item_name_{item_name} {
  if (total_count > 0)
    show_progress(0, std::format("0 of {}", format_count(total_count_, item_name_)));
}

void ProgressReporter::complete_item() {
  ++completed_count_;
  const auto remaining_seconds = (std::chrono::steady_clock::now() - start_time_) /
                                 completed_count_ * (total_count_ - completed_count_) / 1s;
  const std::string status_text = std::format("{} of {}, {}:{:02} remaining", completed_count_,
                                              format_count(total_count_, item_name_),
                                              remaining_seconds / 60, remaining_seconds % 60);
  if (!isatty(STDERR_FILENO)) {
    print_note(status_text);
    return;
  }
  show_progress(static_cast<double>(completed_count_) / static_cast<double>(total_count_),
                status_text);
}

}  // namespace medit
