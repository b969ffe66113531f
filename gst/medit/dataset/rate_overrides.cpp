#include "medit/dataset/rate_overrides.h"

#include <format>

#include "medit/timeline/cut_list.h"
#include "medit/util/error.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {

std::string AnnotatorKey::get_display_name() const {
  return std::format("video {}{}", quote_text(video_id),
                     annotator.empty() ? "" : ", annotator " + quote_text(annotator));
}

RateOverrides read_rate_overrides(const std::string& path) {
  const std::string text = read_cut_list_text(path);
  const bool is_json =
      !regex_search_icase(R"((?m)^\s*[[{])", text).empty() || trim_whitespace(text).empty();
  RateOverrides overrides;
  for (const Record& record :
       is_json ? parse_records(text, path) : parse_csv_records(text, path, "video_id")) {
    if (!record.error_message.empty())
      throw Error{ErrorCode::invalid_data, "{}", record.error_message};
    with_error_context(record.location, [&] {
      check_format_version(record.value);
      std::ignore = record.value.at("video_id");
      std::ignore = record.value.at("timecode_rate");
      const AnnotatorKey key{record.value.get_identifier("video_id"),
                             record.value.get_identifier("annotator_index")};
      const FrameRate rate = parse_frame_rate(record.value.get_identifier("timecode_rate"));
      if (const FrameRate first_rate = overrides.emplace(key, rate).first->second;
          first_rate != rate) {
        throw Error{ErrorCode::invalid_data, "{} has conflicting timecode_rate values {} and {}",
                    key.get_display_name(), format_frame_rate(first_rate), format_frame_rate(rate)};
      }
    });
  }
  return overrides;
}

}  // namespace medit
