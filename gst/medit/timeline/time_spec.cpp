#include "medit/timeline/time_spec.h"

#include <glib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <numeric>
#include <optional>

#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

constexpr int kMaxFrameRate = 1000;

bool has_only_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<int> parse_unsigned_integer(std::string_view text) {
  int value = 0;
  if (!has_only_digits(text)) return {};
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return {};
  return value;
}

/// Parses `text`, which has a decimal point or comma, as seconds without floating-point rounding.
std::optional<Time> parse_decimal_seconds(std::string_view text) {
  constexpr std::size_t kFractionDigitCount = 9;
  const auto fields = split_string(text, ".,");
  std::string fraction{fields.size() == 2 ? fields[1] : ""};
  if (fields.size() > 2 || !has_only_digits(fraction)) return {};
  const auto integer_part =
      fields[0].empty() && !fraction.empty() ? 0 : parse_unsigned_integer(fields[0]);
  if (!integer_part) return {};
  fraction.resize(kFractionDigitCount, '0');
  return std::chrono::seconds{*integer_part} + Time{std::stoi(fraction)};
}

std::optional<Time> parse_clock_time(const std::vector<std::string_view>& fields) {
  const auto seconds = parse_decimal_seconds(fields.back());
  if (!seconds || (fields.size() > 1 && *seconds >= 1min)) return {};
  std::int64_t minutes = 0;
  for (std::size_t field_index = 0; field_index + 1 < fields.size(); ++field_index) {
    const auto value = parse_unsigned_integer(fields[field_index]);
    if (!value || (field_index > 0 && *value >= 60)) return {};
    minutes = minutes * 60 + *value;
  }
  return std::min<Time>(
      std::chrono::minutes{std::min<std::int64_t>(minutes, kMaxTime / 1min)} + *seconds, kMaxTime);
}

std::optional<Timecode> parse_timecode(const std::vector<std::string_view>& fields,
                                       bool is_drop_frame) {
  const auto hours = parse_unsigned_integer(fields[0]);
  const auto minutes = parse_unsigned_integer(fields[1]);
  const auto seconds = parse_unsigned_integer(fields[2]);
  const auto frames = parse_unsigned_integer(fields[3]);
  if (!hours || !minutes || !seconds || !frames) return {};
  if (*hours >= kMaxTime / 1h || *minutes >= 60 || *seconds >= 60) return {};
  return Timecode{*hours, *minutes, *seconds, *frames, is_drop_frame};
}

/// Returns whether the comma in `number_text` can be a thousands or a decimal separator, as in
/// "1,234".
bool has_ambiguous_comma(std::string_view number_text) {
  const auto fields = split_string(number_text, ",");
  return fields.size() == 2 && fields[1].size() == 3 && fields[0].size() <= 3 &&
         parse_unsigned_integer(fields[0]).value_or(0) > 0;
}

/// Returns how many frame numbers drop-frame timecode skips at the start of each minute except
/// every tenth, or 0 if `rate` has no drop-frame timecode.
int get_dropped_frame_count(FrameRate rate) {
  return rate.denominator == 1001 && rate.get_nominal_fps() % 30 == 0 ? rate.get_nominal_fps() / 15
                                                                      : 0;
}

std::int64_t to_frame_index(const Timecode& timecode, FrameRate rate) {
  const int nominal_fps = std::max(rate.get_nominal_fps(), 1);
  if (timecode.frames >= nominal_fps) {
    throw Error{ErrorCode::invalid_cut_list,
                "timecode {}: frame {} is out of range at {} fps; specify the timecode rate",
                format_timecode(timecode), timecode.frames, format_frame_rate(rate)};
  }
  const std::int64_t minutes = std::int64_t{timecode.hours} * 60 + timecode.minutes;
  const std::int64_t timecode_frame_index =
      (minutes * 60 + timecode.seconds) * nominal_fps + timecode.frames;
  if (!timecode.is_drop_frame) return timecode_frame_index;

  const int dropped_frame_count = get_dropped_frame_count(rate);
  if (dropped_frame_count == 0) {
    throw Error{
        ErrorCode::invalid_cut_list,
        "drop-frame timecode {} requires 29.97 or 59.94 fps, not {}; specify the timecode rate",
        format_timecode(timecode), format_frame_rate(rate)};
  }

  if (timecode.minutes % 10 != 0 && timecode.seconds == 0 &&
      timecode.frames < dropped_frame_count) {
    throw Error{ErrorCode::invalid_cut_list,
                "invalid drop-frame timecode {}: the frame number is dropped",
                format_timecode(timecode)};
  }
  return timecode_frame_index - dropped_frame_count * (minutes - minutes / 10);
}

std::optional<FrameRate> parse_decimal_rate(std::string_view text) {
  const auto value = parse_decimal_seconds(text);
  if (!value || *value > std::chrono::seconds{kMaxFrameRate}) return {};
  const auto thousandths = static_cast<int>(*value / 1ms);
  const FrameRate decimal_rate{thousandths, 1000};
  const FrameRate ntsc_rate{decimal_rate.get_nominal_fps() * 1000, 1001};
  const bool is_rounded_ntsc = std::abs(thousandths - ntsc_rate.numerator * 1000 / 1001) <= 5;
  return thousandths % 1000 != 0 && is_rounded_ntsc ? ntsc_rate : decimal_rate;
}

}  // namespace

TimeSpec parse_time(std::string_view text) {
  std::string_view unsigned_text = trim_whitespace(text);
  const bool is_negative = unsigned_text.starts_with('-');
  if (is_negative) unsigned_text.remove_prefix(1);
  if (unsigned_text.ends_with('s') || unsigned_text.ends_with('S'))
    unsigned_text = trim_whitespace(unsigned_text.substr(0, unsigned_text.size() - 1));
  if (has_ambiguous_comma(unsigned_text)) {
    throw Error{ErrorCode::invalid_cut_list,
                "ambiguous time {}: the comma can be a thousands or a decimal separator; use a "
                "decimal point",
                quote_text(text)};
  }

  if (unsigned_text.find_first_of("eE") != std::string_view::npos &&
      !regex_search_icase(R"(^\d+([.,]\d+)?e[-+]?\d+$)", unsigned_text).empty())
    return from_seconds(
        (is_negative ? -1 : 1) *
        g_ascii_strtod(regex_replace_icase(unsigned_text, ",", ".").c_str(), nullptr));

  const auto fields = split_string(unsigned_text, ":;");
  const bool has_semicolon = unsigned_text.contains(';');
  if (fields.size() == 4 && !is_negative) {
    if (const auto timecode = parse_timecode(fields, has_semicolon)) return *timecode;
  } else if (fields.size() < 4 && !has_semicolon) {
    if (const auto time = parse_clock_time(fields)) return is_negative ? -*time : *time;
  }
  throw Error{ErrorCode::invalid_cut_list,
              "{} is not a time; expected seconds, MM:SS, HH:MM:SS or HH:MM:SS:FF",
              quote_text(text)};
}

Time from_seconds(double seconds) {
  const double max_seconds = to_seconds(kMaxTime);
  return Time{std::llround(std::clamp(seconds, -max_seconds, max_seconds) * 1e9)};
}

FrameRate parse_frame_rate(std::string_view text) {
  const auto fields = split_string(trim_whitespace(text), "/");
  FrameRate rate;
  if (fields.size() == 1) {
    rate = parse_decimal_rate(fields[0]).value_or(FrameRate{});
  } else if (fields.size() == 2) {
    rate = {parse_unsigned_integer(trim_whitespace(fields[0])).value_or(0),
            parse_unsigned_integer(trim_whitespace(fields[1])).value_or(0)};
  }
  if (rate.denominator == 0 || rate.numerator < rate.denominator ||
      rate.get_nominal_fps() > kMaxFrameRate) {
    throw Error{ErrorCode::invalid_cut_list,
                "{} is not a frame rate from 1 to {}, such as 25 or 30000/1001", quote_text(text),
                kMaxFrameRate};
  }
  const int common_divisor = std::gcd(rate.numerator, rate.denominator);
  return {rate.numerator / common_divisor, rate.denominator / common_divisor};
}

Time resolve_time(const TimeSpec& time_spec, FrameRate timecode_rate) {
  const auto* timecode = std::get_if<Timecode>(&time_spec);
  return timecode ? timecode_rate.convert_frames_to_time(to_frame_index(*timecode, timecode_rate))
                  : std::get<Time>(time_spec);
}

Timecode to_timecode(std::int64_t frame_index, FrameRate rate, bool is_drop_frame) {
  const std::int64_t nominal_fps = std::max(rate.get_nominal_fps(), 1);
  const std::int64_t dropped_frame_count = is_drop_frame ? get_dropped_frame_count(rate) : 0;
  const std::int64_t frames_per_minute = 60 * nominal_fps - dropped_frame_count;
  const auto [ten_minute_count, remaining_frame_count] =
      std::div(frame_index, 10 * frames_per_minute + dropped_frame_count);
  const std::int64_t timecode_frame_index =
      frame_index + dropped_frame_count *
                        (9 * ten_minute_count +
                         std::max<std::int64_t>(remaining_frame_count - dropped_frame_count, 0) /
                             frames_per_minute);
  const auto seconds = static_cast<int>(timecode_frame_index / nominal_fps);
  return {seconds / 3600, seconds / 60 % 60, seconds % 60,
          static_cast<int>(timecode_frame_index % nominal_fps), dropped_frame_count > 0};
}

std::string format_timecode(const Timecode& timecode) {
  return std::format("{:02}:{:02}:{:02}{}{:02}", timecode.hours, timecode.minutes, timecode.seconds,
                     timecode.is_drop_frame ? ';' : ':', timecode.frames);
}

std::string serialize_time_spec(const TimeSpec& time_spec) {
  const auto* timecode = std::get_if<Timecode>(&time_spec);
  return timecode ? format_timecode(*timecode) : std::to_string(std::get<Time>(time_spec).count());
}

}  // namespace medit
