#include "medit/util/time.h"

#include <format>

namespace medit {

double to_seconds(Time time) { return std::chrono::duration<double>{time}.count(); }

std::string format_time(Time time) {
  const std::chrono::hh_mm_ss clock_time{std::chrono::round<std::chrono::milliseconds>(time)};
  const auto hours = clock_time.hours().count();
  const auto minutes = clock_time.minutes().count();
  return std::format("{}{}:{:02}.{:03}", clock_time.is_negative() ? "-" : "",
                     hours > 0 ? std::format("{}:{:02}", hours, minutes) : std::to_string(minutes),
                     clock_time.seconds().count(), clock_time.subseconds().count());
}

}  // namespace medit
