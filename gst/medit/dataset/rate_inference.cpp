#include "medit/dataset/rate_inference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "medit/util/log.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Basis = RateEstimate::Basis;

constexpr std::array kStandardNominalRates{24, 25, 30, 50, 60};
/// The video's rate is rejected if the observed frame numbers have a lower probability at that
/// rate.
constexpr double kMinSourceRateProbability = 1e-4;

/// Returns whether `rate` is within 0.03% of an NTSC rate. Containers round 30000/1001 differently.
bool is_ntsc_rate(FrameRate rate) {
  const double fps = static_cast<double>(rate.numerator) / rate.denominator;
  return rate.get_nominal_fps() % 6 == 0 &&
         std::abs(fps * 1.001 / rate.get_nominal_fps() - 1) < 0.0003;
}

/// Returns the lowest standard rate at which `frame_number` is valid. The rate is fractional
/// (x/1001) if `is_drop_frame` is set, or if `source_rate` is NTSC and the rate has an NTSC
/// variant.
FrameRate find_lowest_rate(int frame_number, bool is_drop_frame,
                           std::optional<FrameRate> source_rate) {
  const int nominal_rate = *std::ranges::find_if(kStandardNominalRates, [&](int rate) {
    return rate > frame_number && (!is_drop_frame || rate % 30 == 0);
  });
  const bool is_fractional =
      is_drop_frame || (source_rate && is_ntsc_rate(*source_rate) && nominal_rate % 6 == 0);
  return is_fractional ? FrameRate{nominal_rate * 1000, 1001} : FrameRate{nominal_rate, 1};
}

RateEstimate find_rate_override(const AnnotatorKey& key, const RateOverrides& overrides) {
  auto entry = overrides.find(key);
  if (entry == overrides.end()) entry = overrides.find({key.video_id, ""});
  if (entry == overrides.end()) return {};
  return {
      .rate = entry->second, .basis = Basis::overridden, .evidence = "stated in the file of rates"};
}

}  // namespace

std::vector<Timecode> collect_timecodes(const CutList& cut_list) {
  std::vector<Timecode> timecodes;
  for (const Cut& cut : cut_list.cuts) {
    for (const TimeSpec* time_spec : {&cut.start, &cut.end}) {
      const auto* timecode = std::get_if<Timecode>(time_spec);
      if (timecode && cut.source_path.empty()) timecodes.push_back(*timecode);
    }
  }
  return timecodes;
}

RateEstimate infer_rate(std::vector<Timecode> timecodes, std::optional<FrameRate> source_rate) {
  // A timecode that is invalid at every rate fails only its own row, so it is ignored here. A
  // duplicate timecode adds no evidence.
  const int nominal_source_rate = source_rate ? source_rate->get_nominal_fps() : 0;
  std::erase_if(timecodes, [&](const Timecode& timecode) {
    return timecode.frames >= std::max(kStandardNominalRates.back(), nominal_source_rate);
  });
  std::set<std::string> unique_timecodes;
  std::erase_if(timecodes, [&](const Timecode& timecode) {
    return !unique_timecodes.insert(format_timecode(timecode)).second;
  });

  const int max_frame_number =
      timecodes.empty() ? 0 : std::ranges::max(timecodes, {}, &Timecode::frames).frames;
  const auto nonzero_count = std::ranges::count_if(timecodes, &Timecode::frames);
  const bool is_drop_frame = max_frame_number < kStandardNominalRates.back() &&
                             std::ranges::any_of(timecodes, &Timecode::is_drop_frame);
  const std::string frame_number_summary =
      std::format("the highest of {} is {}", format_count(nonzero_count, "non-zero frame number"),
                  max_frame_number);
  const auto make_inferred_estimate = [&](const std::string& reason) {
    return RateEstimate{find_lowest_rate(max_frame_number, is_drop_frame, source_rate),
                        Basis::inferred, source_rate.has_value(),
                        std::format("{}, {}", frame_number_summary, reason)};
  };
  if (!source_rate) return make_inferred_estimate("and the video is not at hand");
  const std::string source_description =
      std::format("the video's {}", format_frame_rate(*source_rate));
  if (max_frame_number >= nominal_source_rate)
    return make_inferred_estimate("too high for " + source_description);
  if (is_drop_frame && (source_rate->denominator != 1001 || nominal_source_rate % 30 != 0))
    return make_inferred_estimate(
        std::format("and {} has no drop-frame timecode", source_description));
  const double probability =
      std::pow(max_frame_number / (nominal_source_rate - 1.0), nonzero_count);
  if (probability < kMinSourceRateProbability && max_frame_number < kStandardNominalRates.back()) {
    RateEstimate candidate_estimate = make_inferred_estimate(
        std::format("a chance of {:.1g} at {}", probability, source_description));
    if (candidate_estimate.rate.get_nominal_fps() < nominal_source_rate) return candidate_estimate;
  }
  return {*source_rate, Basis::source, true,
          std::format("{}, which fits {}", frame_number_summary, source_description)};
}

RateEstimates resolve_timecode_rates(Dataset& dataset, const RateOverrides& overrides,
                                     const VideoInfoLookup& find_video_info) {
  struct AnnotatorRows {
    std::vector<Row*> rows;
    std::vector<Timecode> timecodes;
  };
  std::map<AnnotatorKey, AnnotatorRows> rows_by_annotator;
  for (Row& row : dataset.rows) {
    const AnnotatorKey key{row.video_id, row.model_name.empty() ? row.annotator : row.model_name};
    const std::vector<Timecode> timecodes = collect_timecodes(row.cut_list);
    if (timecodes.empty()) continue;
    if (row.cut_list.timecode_rate &&
        find_rate_override(key, overrides).basis != Basis::overridden) {
      row.rate_evidence = "stated in the row";
      continue;
    }
    AnnotatorRows& annotator_rows = rows_by_annotator[key];
    annotator_rows.rows.push_back(&row);
    std::ranges::copy(timecodes, std::back_inserter(annotator_rows.timecodes));
  }

  RateEstimates estimates;
  for (const auto& [key, annotator_rows] : rows_by_annotator) {
    RateEstimate& estimate = estimates[key] = find_rate_override(key, overrides);
    if (estimate.basis != Basis::overridden) {
      const auto video_info = find_video_info(key.video_id);
      estimate = infer_rate(annotator_rows.timecodes,
                            video_info ? std::optional{video_info->frame_rate} : std::nullopt);
    }
    MEDIT_DEBUG(dataset, "{}: timecode rate {}: {}", key.get_display_name(),
                format_frame_rate(estimate.rate), estimate.evidence);
    for (Row* row : annotator_rows.rows) {
      row->rate_evidence = estimate.evidence;
      // An unset `timecode_rate` defaults to the frame rate of each cut's source video.
      if (estimate.basis != Basis::source) row->cut_list.timecode_rate = estimate.rate;
    }
  }
  return estimates;
}

Json to_json(const AnnotatorKey& key, const RateEstimate& estimate) {
  constexpr std::array kBasisNames{"stated", "source", "inferred"};
  const bool is_numeric_annotator =
      !regex_search_icase(R"(^(0|[1-9]\d{0,8})$)", key.annotator).empty();
  return Json::make_object(
      {{"video_id", Json::make_string(key.video_id)},
       {"annotator_index", is_numeric_annotator ? Json::make_integer(std::stoi(key.annotator))
                                                : Json::make_string(key.annotator)},
       {"timecode_rate", Json::make_string(format_frame_rate(estimate.rate))},
       {"basis", Json::make_string(kBasisNames.at(std::to_underlying(estimate.basis)))},
       {"evidence", Json::make_string(estimate.evidence)}});
}

std::string serialize_rate_estimates(const RateEstimates& estimates) {
  std::string json_lines;
  for (const auto& [key, estimate] : estimates) {
    if (estimate.is_inferred_without_video()) continue;
    Json row_json = to_json(key, estimate);
    row_json.set_member("format_version", Json::make_integer(kFormatVersion));
    json_lines += row_json.serialize() + "\n";
  }
  return json_lines;
}

}  // namespace medit
