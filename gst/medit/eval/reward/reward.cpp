#include "medit/eval/reward/reward.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "medit/dataset/rate_inference.h"
#include "medit/response/response_parser.h"
#include "medit/response/short_responses.h"
#include "medit/util/error.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

bool is_range_less(TimeRange first_range, TimeRange second_range) {
  return std::tie(first_range.start, first_range.end) <
         std::tie(second_range.start, second_range.end);
}

std::ptrdiff_t count_equal_ranges(const std::vector<TimeRange>& sorted_ranges, TimeRange range) {
  return std::ranges::ssize(std::ranges::equal_range(sorted_ranges, range, is_range_less));
}

/// Converts `threshold` to a fraction. The result is exact for up to nine decimal digits.
Fraction to_fraction(double threshold) {
  constexpr std::int64_t kDenominator = 1'000'000'000;
  return {std::llround(threshold * kDenominator), kDenominator};
}

std::optional<double> parse_row_duration(const Json& row) {
  const auto duration_json = row.find("duration");
  if (!duration_json) return {};
  if (!duration_json->has_type(Json::Type::string)) return duration_json->get_number();
  const TimeSpec time_spec = parse_time(duration_json->get_string());
  if (const auto* duration = std::get_if<Time>(&time_spec)) return to_seconds(*duration);
  throw Error{ErrorCode::invalid_data, "expected seconds, got the timecode {}",
              quote_text(duration_json->get_string())};
}

}  // namespace

void RewardSettings::validate_values() const {
  for (RewardSettings settings_copy = *this;
       const OptionSpec& option : settings_copy.get_option_specs()) {
    const double value = *std::get<double*>(option.value_pointer);
    if (std::isnan(value) || value < option.min_value || value > option.max_value)
      throw Error{ErrorCode::invalid_argument,
                  "the {} must be from {} to {}, not {}",
                  option.name,
                  format_number(option.min_value),
                  format_number(option.max_value),
                  format_number(value)};
  }
  if (coverage_weight + cut_f1_weight == 0)
    throw Error{ErrorCode::invalid_argument,
                "coverage-weight and cut-f1-weight must not both be zero"};
}

RewardReference::RewardReference(CutList cut_list, std::optional<double> duration_seconds) {
  if (duration_seconds) {
    if (std::isnan(*duration_seconds) || *duration_seconds <= 0)
      throw Error{ErrorCode::invalid_argument, "{}: the duration must be positive, not {}",
                  cut_list.path, format_number(*duration_seconds)};
    video_duration_ = from_seconds(*duration_seconds);
  }
  if (!cut_list.unparsed_cuts.empty())
    throw Error{ErrorCode::invalid_cut_list, "{}: the start or end time cannot be parsed",
                cut_list.format_location(cut_list.unparsed_cuts[0].first)};
  if (const auto timecodes = collect_timecodes(cut_list);
      !cut_list.timecode_rate && !timecodes.empty())
    cut_list.timecode_rate = infer_rate(timecodes, {}).rate;
  TimeResolver resolver{cut_list, [](const Cut&) { return std::nullopt; }};
  for (const Cut& cut : cut_list.cuts) {
    try {
      const TimeRange range = resolver.resolve_range(cut);
      validate_range(range, {});
      if (range.get_duration() == 0s) continue;
      if (range.start >= video_duration_)
        throw Error{ErrorCode::invalid_cut_list,
                    "start time {} is not less than the video duration {}",
                    format_time(range.start), format_time(video_duration_)};
      sorted_reference_ranges_.push_back(range);
    } catch (const Error& error) {
      throw Error{error.code, "{}: {}", cut_list.format_location(cut.number), error.what()};
    }
  }
  if (sorted_reference_ranges_.empty())
    throw Error{ErrorCode::invalid_cut_list, "{}: the reference has no cuts", cut_list.path};
  // `reference_edit_` requires the cuts in their original order, so sorting must follow.
  reference_edit_ = {sorted_reference_ranges_, 0, cut_list.timecode_rate};
  std::ranges::sort(sorted_reference_ranges_, is_range_less);
}

ScoredEdit RewardReference::parse_completion(std::string_view completion) const {
  ResponseParser parser;
  parser.parse_chunk(completion);
  parser.finish_parsing();
  std::vector<TimeRange> valid_ranges;
  std::vector<TimeRange> sorted_ranges;
  for (const ParsedCut& cut : parser.get_cuts()) {
    const TimeRange range = cut.range.value_or(TimeRange{});
    if (range.get_duration() <= 0s || range.start < 0s || range.start >= video_duration_) continue;
    // A range may repeat as many times as it occurs in the reference. Further duplicates are
    // invalid.
    if (count_equal_ranges(sorted_ranges, range) >=
        std::max<std::ptrdiff_t>(count_equal_ranges(sorted_reference_ranges_, range), 1))
      continue;
    sorted_ranges.insert(std::ranges::upper_bound(sorted_ranges, range, is_range_less), range);
    valid_ranges.push_back(range);
  }
  return {valid_ranges, parser.get_cuts().size() - valid_ranges.size()};
}

Reward RewardReference::compute_reward(std::string_view completion,
                                       const RewardSettings& settings) const {
  if (is_refusal(completion)) return {};
  const Overlap overlap{parse_completion(completion), reference_edit_};
  Reward reward{overlap.get_iou().to_double(),
                overlap.get_cut_f1(to_fraction(settings.iou_threshold))};
  reward.total =
      (settings.coverage_weight * reward.coverage + settings.cut_f1_weight * reward.cut_f1) /
      (settings.coverage_weight + settings.cut_f1_weight);
  return reward;
}

Reward compute_row_reward(const Json& row, const std::string& location,
                          const RewardSettings& settings) {
  std::string completion;
  std::optional<double> duration_seconds;
  Json reference_json = Json::make_null();
  with_error_context(location, [&] {
    const Json completion_json = row.at("completion");
    completion = with_error_context("\"completion\"", [&] { return completion_json.get_string(); });
    duration_seconds = with_error_context("\"duration\"", [&] { return parse_row_duration(row); });
    // "model" identifies the completion's model. It is removed so that the reference is not parsed
    // as a prediction.
    reference_json = row.copy_without_members({"completion", "model"});
    // Training frameworks store "segments" as a JSON string.
    if (const Json segments_json = row.at("segments"); segments_json.has_type(Json::Type::string)) {
      reference_json = reference_json.copy_without_members({"segments"});
      reference_json.set_member("segments", with_error_context("\"segments\"", [&] {
                                  return Json::parse(segments_json.get_string());
                                }));
    }
  });
  const RewardReference reward_reference{parse_cut_list_document(reference_json, location),
                                         duration_seconds};
  return with_error_context(location,
                            [&] { return reward_reference.compute_reward(completion, settings); });
}

}  // namespace medit
