#include "medit/train/trainers.h"

#include "medit/util/strings.h"

namespace medit {
namespace {

Json make_conversation(const Json& content) {
  return Json::make_array(
      {Json::make_object({{"role", Json::make_string("user")}, {"content", content}})});
}

Json make_multipart_conversation(const ChatRequest& request) {
  std::vector<Json> parts;
  for (const auto& part : request.parts) {
    const auto* text = std::get_if<std::string>(&part);
    parts.push_back(Json::make_object({{"type", Json::make_string(text ? "text" : "image")}}));
    if (text) parts.back().set_member("text", Json::make_string(*text));
  }
  return make_conversation(Json::make_array(parts));
}

Json make_placeholder_conversation(const ChatRequest& request) {
  std::string content;
  for (const auto& part : request.parts) {
    const auto* text = std::get_if<std::string>(&part);
    content += text ? *text : "<image>";
  }
  return make_conversation(Json::make_string(content));
}

/// Returns the reference cuts as a JSON string, which every trainer's data loader passes unchanged
/// to the reward function.
Json serialize_reference_ranges(const TrainingExample& example) {
  std::vector<Json> range_pairs;
  range_pairs.reserve(example.reference_ranges.size());
  for (const TimeRange& range : example.reference_ranges) {
    range_pairs.push_back(Json::make_array(
        {Json::make_number(to_seconds(range.start)), Json::make_number(to_seconds(range.end))}));
  }
  return Json::make_string(Json::make_array(range_pairs).serialize());
}

Json build_example_metadata(const TrainingExample& example) {
  return Json::make_object({{"duration", Json::make_number(to_seconds(example.video_duration))},
                            {"video_id", Json::make_string(example.video_id)}});
}

Json build_flat_row(const char* prompt_column, const Json& prompt, const TrainingExample& example) {
  Json row = Json::make_object({{prompt_column, prompt},
                                {"images", Json::make_string_array(example.image_paths)},
                                {"solution", serialize_reference_ranges(example)}});
  row.add_missing_members(build_example_metadata(example));
  return row;
}

Json build_trl_row(const TrainingExample& example) {
  return build_flat_row("prompt", make_multipart_conversation(example.request), example);
}

Json build_swift_row(const TrainingExample& example) {
  return build_flat_row("messages", make_placeholder_conversation(example.request), example);
}

Json build_verl_row(const TrainingExample& example) {
  std::vector<Json> image_objects;
  image_objects.reserve(example.image_paths.size());
  for (const std::string& image_path : example.image_paths)
    image_objects.push_back(Json::make_object({{"image", Json::make_string(image_path)}}));
  return Json::make_object(
      {{"data_source", Json::make_string("medit")},
       {"prompt", make_placeholder_conversation(example.request)},
       {"images", Json::make_array(image_objects)},
       {"reward_model", Json::make_object({{"style", Json::make_string("rule")},
                                           {"ground_truth", serialize_reference_ranges(example)}})},
       {"extra_info", build_example_metadata(example)}});
}

}  // namespace

const std::array<Trainer, 3> kTrainers{
    {{"trl", build_trl_row}, {"ms-swift", build_swift_row}, {"verl", build_verl_row}}};

std::string find_reserved_token(std::string_view text) {
  const auto match_groups = regex_search_icase(
      R"(<(image|video|audio|bbox|ref-object|cot-process|start-image|img|\|\w+\|)>)", text);
  return match_groups.empty() ? "" : match_groups[0];
}

}  // namespace medit
