#include <algorithm>
#include <format>

#include "medit/timeline/adapters/adapters.h"
#include "medit/util/error.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

using Type = Json::Type;

/// The "start_timecode" value which means that times are relative to the embedded timecode of the
/// source, because the start timecode was unknown when the list was written.
constexpr std::string_view kSourceTimecodeKeyword = "source";

TimeSpec read_json_time(const Json& value) {
  if (value.has_type(Type::number)) return from_seconds(value.get_number());
  if (value.has_type(Type::string)) return parse_time(value.get_string());
  throw Error{ErrorCode::invalid_cut_list, "expected a time, not {}", value.get_type_name()};
}

/// Calls `on_member` with the member `name` of `object`, if it exists.
template <typename Callback>
void read_optional_member(const Json& object, std::string_view name, Callback on_member) {
  if (const auto member = object.find(name))
    with_error_context(std::format("\"{}\"", name), [&] { on_member(*member); });
}

Cut read_json_cut(const Json& entry, int cut_number) {
  if (entry.has_type(Type::object)) {
    Cut cut{.number = cut_number,
            .start = read_json_time(entry.at("start")),
            .end = read_json_time(entry.at("end")),
            .extra_fields = entry.copy_without_members({"start", "end", "rationale", "source"})};
    read_optional_member(entry, "rationale",
                         [&](const Json& value) { cut.rationale = value.get_string(); });
    read_optional_member(entry, "source",
                         [&](const Json& value) { cut.source_path = value.get_string(); });
    return cut;
  }
  if (!entry.has_type(Type::array)) {
    throw Error{ErrorCode::invalid_cut_list,
                R"(expected [start, end] or {{"start", "end"}}, not {})", entry.get_type_name()};
  }
  const auto time_pair = entry.get_elements();
  if (time_pair.size() != 2) {
    throw Error{ErrorCode::invalid_cut_list, "expected two times, start and end, not {}",
                time_pair.size()};
  }
  return {cut_number, read_json_time(time_pair[0]), read_json_time(time_pair[1])};
}

bool is_empty_entry(const Json& entry) {
  return entry.has_type(Type::null) ||
         (entry.has_type(Type::array) && entry.get_elements().empty());
}

/// Returns the row if `document` is a data set array with one row, and any other `document`
/// unchanged. Throws if it is a data set array with several rows.
Json unwrap_single_row(const Json& document) {
  if (!document.has_type(Type::array)) return document;
  const auto rows = document.get_elements();
  if (rows.empty() || !rows[0].find_nested_member("segments")) return document;
  if (rows.size() == 1) return rows[0];
  throw Error{ErrorCode::invalid_cut_list, "expected one cut list, not a data set of {} edits",
              rows.size()};
}

/// Returns one entry per cut. `segments` is an array, or an object of arrays, which is how Hugging
/// Face's `datasets` stores an array of objects.
std::vector<Json> to_cut_entries(const Json& segments) {
  const auto start_column = segments.find_nested_member("start");
  if (!start_column || !start_column->has_type(Type::array)) return segments.get_elements();
  std::vector<Json::Members> members_by_cut(start_column->get_elements().size());
  for (const auto& [name, column] : segments.get_members()) {
    const auto values = column.get_elements();
    if (values.size() != members_by_cut.size()) {
      throw Error{ErrorCode::invalid_cut_list, "{} has {} values for {} cuts", quote_text(name),
                  values.size(), members_by_cut.size()};
    }
    for (std::size_t cut_index = 0; cut_index < values.size(); ++cut_index)
      members_by_cut[cut_index].emplace_back(name, values[cut_index]);
  }
  std::vector<Json> entries;
  std::ranges::transform(members_by_cut, std::back_inserter(entries), Json::from_members);
  return entries;
}

/// Fills in missing rationales from the "rationales" array of `row`, which must have `entry_count`
/// values.
void add_rationales(const Json& row, std::size_t entry_count, CutList& cut_list) {
  const auto column = row.find_nested_member("rationales");
  if (!column || !column->has_type(Type::array)) return;
  const auto rationales = column->get_elements();
  if (rationales.size() != entry_count) {
    if (rationales.empty()) return;
    cut_list.warnings.push_back(std::format("{}: \"rationales\" has {} values for {} cuts; ignored",
                                            cut_list.path, rationales.size(), entry_count));
    return;
  }
  for (Cut& cut : cut_list.cuts) {
    const Json& rationale = rationales[cut.number - 1];
    if (cut.rationale.empty() && rationale.has_type(Type::string))
      cut.rationale = rationale.get_string();
  }
}

/// Reads the list-level members of `row` into `cut_list`, and returns the entries of "segments".
std::vector<Json> read_row(const Json& row, CutList& cut_list) {
  check_format_version(row);
  read_optional_member(row, "timecode_rate", [&](const Json& rate) {
    cut_list.timecode_rate = parse_frame_rate(
        rate.has_type(Type::number) ? format_number(rate.get_number()) : rate.get_string());
  });
  read_optional_member(row, "start_timecode", [&](const Json& start_timecode) {
    cut_list.is_timeline = start_timecode.has_type(Type::string) &&
                           start_timecode.get_string() == kSourceTimecodeKeyword;
    if (!cut_list.is_timeline) cut_list.start_timecode = read_json_time(start_timecode);
  });
  cut_list.is_prediction = cut_list.is_prediction || row.find("model").has_value();
  cut_list.extra_fields =
      row.copy_without_members({"format_version", "timecode_rate", "start_timecode", "segments"});
  const Json segments = row.at("segments");
  return with_error_context("\"segments\"", [&] { return to_cut_entries(segments); });
}

}  // namespace

void read_json_cuts(const Json& document, CutList& cut_list) {
  const Json row = unwrap_single_row(document);
  int cut_number = 0;
  for (const Json& entry :
       row.has_type(Type::object) ? read_row(row, cut_list) : row.get_elements()) {
    ++cut_number;
    if (is_empty_entry(entry)) continue;
    try {
      cut_list.cuts.push_back(read_json_cut(entry, cut_number));
    } catch (const Error& error) {
      if (!cut_list.is_prediction) throw Error{error.code, "cut {}: {}", cut_number, error.what()};
      cut_list.warnings.push_back(
          std::format("{}: {}; skipped", cut_list.format_location(cut_number), error.what()));
      cut_list.unparsed_cuts.emplace_back(cut_number, entry);
    }
  }
  add_rationales(row, cut_number, cut_list);
}

std::string serialize_json_cuts(const ResolvedCutList& resolved_cut_list) {
  std::map<int, Json> cuts_by_number{resolved_cut_list.cut_list.unparsed_cuts.begin(),
                                     resolved_cut_list.cut_list.unparsed_cuts.end()};
  bool is_timecode_relative = false;
  for (const ResolvedCutList::Entry& entry : resolved_cut_list.entries) {
    Json cut_object =
        Json::make_object({{"start", Json::make_number(to_seconds(entry.range.start))},
                           {"end", Json::make_number(to_seconds(entry.range.end))}});
    if (!entry.cut->rationale.empty())
      cut_object.set_member("rationale", Json::make_string(entry.cut->rationale));
    if (!entry.source_path.empty())
      cut_object.set_member("source", Json::make_string(entry.source_path));
    if (const auto& extra_fields = entry.cut->extra_fields)
      cut_object.add_missing_members(*extra_fields);
    cuts_by_number.emplace(entry.cut->number, cut_object);
    is_timecode_relative = is_timecode_relative || (resolved_cut_list.cut_list.is_timeline &&
                                                    !entry.start_timecode.is_known);
  }
  std::vector<Json> segments;
  segments.reserve(cuts_by_number.size());
  for (const auto& [cut_number, cut_object] : cuts_by_number) segments.push_back(cut_object);

  Json row = Json::make_object({{"format_version", Json::make_integer(kFormatVersion)}});
  if (resolved_cut_list.cut_list.extra_fields)
    row.add_missing_members(*resolved_cut_list.cut_list.extra_fields);
  if (resolved_cut_list.frame_rate)
    row.set_member("timecode_rate",
                   Json::make_string(format_frame_rate(*resolved_cut_list.frame_rate)));
  if (is_timecode_relative)
    row.set_member("start_timecode", Json::make_string(kSourceTimecodeKeyword));
  row.set_member("segments", Json::make_array(segments));
  return row.serialize(2) + "\n";
}

}  // namespace medit
