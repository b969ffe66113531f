#include "medit/mllm/predictor.h"

#include <algorithm>
#include <format>
#include <utility>

#include "medit/response/response_parser.h"
#include "medit/response/short_responses.h"
#include "medit/util/log.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit {
namespace {

// The paper's prompt is unpublished. These prompts follow the task that its annotators were given.
constexpr std::string_view kVideoPrompt =
    R"(These are frames of a video that is {duration} seconds long. Each comes after its time.

You are a professional video editor. Make a cut-only edit of the video that conveys this message:

{message}

Convey it with the pictures alone, without relying on sound or speech. The edit should last 1 to 3 minutes, or less if the video is short. Choose the shots and their order: cuts play in the order in which you list them.

Answer with JSON only, giving times in seconds from the start of the video:
{"cuts": [{"start": <seconds>, "end": <seconds>}, ...]})";

constexpr std::string_view kWindowPrompt =
    R"(These are frames of a longer video, from {start} to {end} seconds. Each comes after its time.

You are a professional video editor, making a cut-only edit of the video that conveys this message:

{message}

Choose the shots of this part that convey it with the pictures alone, without relying on sound or speech. Choose none if none does.

Answer with JSON only, giving times in seconds as the frames have them:
{"cuts": [{"start": <seconds>, "end": <seconds>}, ...]})";

/// Returns the response schema. Its maxItems prevents a model from listing cuts indefinitely.
Json make_edit_schema(bool is_entire_video) {
  constexpr int kMaxCutCount = 60;
  const Json number_schema = Json::make_object({{"type", Json::make_string("number")}});
  return make_object_schema(
      {{"cuts", Json::make_object({{"type", Json::make_string("array")},
                                   {"items", make_object_schema({{"start", number_schema},
                                                                 {"end", number_schema}})},
                                   {"minItems", Json::make_integer(is_entire_video ? 1 : 0)},
                                   {"maxItems", Json::make_integer(kMaxCutCount)}})}});
}

/// Parses a streamed response, and reports each cut to a CutListener once.
class CutEmitter {
 public:
  CutEmitter(const CutListener& listener, const ApiKey& api_key)
      : listener_{listener}, api_key_{api_key} {}

  void parse_chunk(std::string_view text) {
    parser_->parse_chunk(text);
    emit_new_cuts();
  }
  void finish_parsing() {
    parser_->finish_parsing();
    emit_new_cuts();
    if (confirmed_cut_count_ == emitted_cuts_.size()) return;
    retract_cuts();
    emit_new_cuts();
  }
  void reset_parser() {
    parser_ = std::make_unique<ResponseParser>();
    parser_revision_ = 0;
    confirmed_cut_count_ = 0;
  }

  [[nodiscard]] const std::vector<ParsedCut>& get_cuts() const { return emitted_cuts_; }
  [[nodiscard]] const ParseFixups& get_fixups() const { return parser_->get_fixups(); }

 private:
  void retract_cuts() {
    emitted_cuts_.clear();
    confirmed_cut_count_ = 0;
    listener_.on_retract();
  }

  /// Reports the cuts that were parsed since the last call. If the parser has started a new list,
  /// the reported cuts are retracted only if that list differs.
  void emit_new_cuts() {
    if (std::exchange(parser_revision_, parser_->get_revision_number()) !=
        parser_->get_revision_number())
      confirmed_cut_count_ = 0;
    for (const auto cuts = parser_->get_cuts(); confirmed_cut_count_ < cuts.size();) {
      const ParsedCut& parsed_cut = cuts[confirmed_cut_count_];
      const ParsedCut cut{parsed_cut.range, api_key_.redact_key(parsed_cut.rationale),
                          api_key_.redact_key(parsed_cut.unparsed_text)};
      if (confirmed_cut_count_ == emitted_cuts_.size()) {
        listener_.on_cut(emitted_cuts_.emplace_back(cut));
      } else if (emitted_cuts_[confirmed_cut_count_].range != cut.range) {
        retract_cuts();
        continue;
      }
      emitted_cuts_[confirmed_cut_count_++] = cut;
    }
  }

  const CutListener& listener_;
  const ApiKey& api_key_;
  std::unique_ptr<ResponseParser> parser_ = std::make_unique<ResponseParser>();
  int parser_revision_ = 0;
  std::vector<ParsedCut> emitted_cuts_;
  /// The number of leading `emitted_cuts_` that the parser's current list also contains.
  std::size_t confirmed_cut_count_ = 0;
};

std::vector<std::string> collect_cut_warnings(const std::vector<ParsedCut>& cuts,
                                              const SampledFrames& sampled_frames) {
  constexpr Time kRangeTolerance = 100ms;
  std::vector<std::string> warnings;
  Time max_end_time{};
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const TimeRange range = cuts[i].range.value_or(TimeRange{});
    max_end_time = std::max(max_end_time, range.end);
    if (range.get_duration() <= 0s) {
      warnings.push_back(std::format("cut {} is empty, reversed or unparsable", i + 1));
    } else if (range.start < sampled_frames.range.start - kRangeTolerance ||
               range.end > sampled_frames.range.end + kRangeTolerance) {
      warnings.push_back(
          std::format("cut {} is partly or entirely outside the sampled time range", i + 1));
    }
  }
  if (sampled_frames.is_entire_video && sampled_frames.range.end > 3min &&
      max_end_time < sampled_frames.range.end / 60 + 1s)
    warnings.emplace_back(
        "all cuts end within the first 1/60 of the video; the timestamps may be in minutes instead "
        "of seconds");
  return warnings;
}

}  // namespace

void SampledFrames::add_frame(JpegFrame frame) {
  total_bytes_ += frame.jpeg_data->size();
  if (total_bytes_ > kMaxTotalBytes)
    throw Error{ErrorCode::invalid_argument,
                "the sampled frames exceed the size limit of {} MiB; reduce fps, frames or width",
                kMaxTotalBytes >> 20};
  frames.push_back(std::move(frame));
}

void Prediction::append_prediction(const Prediction& next_prediction) {
  std::ranges::copy(next_prediction.cuts, std::back_inserter(cuts));
  prompt_text = next_prediction.prompt_text;
  response_text += (response_text.empty() ? "" : "\n") + next_prediction.response_text;
  // Only the last kMaxResponseBytes are kept, which bounds the memory of an unbounded stream.
  response_text.erase(
      0, response_text.size() - std::min(response_text.size(), Model::kMaxResponseBytes));
  fixups.insert(next_prediction.fixups.begin(), next_prediction.fixups.end());
  for (const std::string& warning : next_prediction.warnings) {
    if (!std::ranges::contains(warnings, warning)) warnings.push_back(warning);
  }
  frame_count += next_prediction.frame_count;
  video_duration = next_prediction.video_duration;
  if (next_prediction.prompt_token_count)
    prompt_token_count = prompt_token_count.value_or(0) + *next_prediction.prompt_token_count;
  if (next_prediction.completion_token_count)
    completion_token_count =
        completion_token_count.value_or(0) + *next_prediction.completion_token_count;
}

Prompt load_edit_prompt(const std::string& prompt_file_path, bool is_entire_video) {
  return {prompt_file_path, is_entire_video ? kVideoPrompt : kWindowPrompt};
}

/// The frames precede the prompt, so that all requests for one video hit the server's prefix cache.
ChatRequest build_edit_request(const Prompt& prompt, const std::vector<JpegFrame>& frames,
                               TimeRange range, const std::string& message) {
  const auto format_seconds = [](Time time) { return std::format("{:.1f}", to_seconds(time)); };
  ChatRequest request;
  append_labeled_frames(frames, request);
  request.parts.emplace_back(
      prompt.expand_placeholders({{"message", message},
                                  {"duration", format_seconds(range.get_duration())},
                                  {"start", format_seconds(range.start)},
                                  {"end", format_seconds(range.end)}}));
  return request;
}

Predictor::Predictor(const PredictorSettings& settings)
    : model_{settings.model_settings},
      sampling_params_{settings.sampling_params},
      video_prompt_{load_edit_prompt(settings.prompt_file_path)},
      window_prompt_{settings.prompt_file_path.empty() ? load_edit_prompt("", false)
                                                       : video_prompt_} {
  sampling_params_.max_frame_count = model_.get_provider().get_limits().max_frame_count;
}

ChatRequest Predictor::build_request(const SampledFrames& sampled_frames,
                                     const std::string& message) const {
  ChatRequest request =
      build_edit_request(sampled_frames.is_entire_video ? video_prompt_ : window_prompt_,
                         sampled_frames.frames, sampled_frames.range, message);
  request.schema = make_edit_schema(sampled_frames.is_entire_video);
  return request;
}

Prediction Predictor::predict_edit(const SampledFrames& sampled_frames, const std::string& message,
                                   const std::stop_token& stop_token,
                                   const CutListener& listener) const {
  CutEmitter emitter{listener, model_.get_provider().get_api_key()};
  const ResponseListener response_listener{
      [&](std::string_view text) { emitter.parse_chunk(text); },
      [&](const std::string& reason) {
        listener.on_warning(reason);
        emitter.reset_parser();
      }};
  SampledFrames sent_frames = sampled_frames;
  const ChatResponse response = model_.send_frames(
      sent_frames.frames, sampling_params_.has_automatic_rate(),
      [&](const std::vector<JpegFrame>&) { return build_request(sent_frames, message); },
      stop_token, response_listener);
  if (is_refusal(response.text))
    throw make_invalid_response_error("is a refusal and contains no cut", response.text);
  emitter.finish_parsing();
  MEDIT_DEBUG(response, "parsed {}, fixups: {}", format_count(emitter.get_cuts().size(), "cut"),
              emitter.get_fixups());
  const bool has_cut = std::ranges::any_of(
      emitter.get_cuts(), [](const ParsedCut& cut) { return cut.range.has_value(); });
  if (!has_cut && (sampled_frames.is_entire_video || !has_empty_list(response.text)))
    throw make_invalid_response_error("contains no cut", response.text);

  Prediction prediction{
      .cuts = emitter.get_cuts(),
      .prompt_text = std::get<std::string>(build_request(sent_frames, message).parts.back()),
      .response_text = response.text,
      .fixups = emitter.get_fixups(),
      .warnings = response.warnings,
      .frame_count = sent_frames.frames.size(),
      .video_duration = sampled_frames.range.end,
      .prompt_token_count = response.prompt_token_count,
      .completion_token_count = response.completion_token_count};
  std::ranges::copy(collect_cut_warnings(prediction.cuts, sampled_frames),
                    std::back_inserter(prediction.warnings));
  std::ranges::for_each(prediction.warnings, listener.on_warning);
  return prediction;
}

Json Predictor::build_row_template(const std::string& video_id, const std::string& message) const {
  Json row = Json::make_object({{"format_version", Json::make_integer(kFormatVersion)}});
  if (!video_id.empty()) row.set_member("video_id", Json::make_string(video_id));
  row.add_missing_members(Json::make_object(
      {{"message", Json::make_string(message)},
       {"model", Json::make_string(model_.get_settings().model_name)},
       {"segments", Json::make_array({})},
       {"settings", model_.build_settings_json(video_prompt_, sampling_params_)}}));
  return row;
}

Json Predictor::build_row(const std::string& video_id, const std::string& message,
                          const Prediction& prediction) const {
  std::vector<Json> segments;
  segments.reserve(prediction.cuts.size());
  for (const ParsedCut& cut : prediction.cuts) segments.push_back(to_json(cut));
  Json row = build_row_template(video_id, message);
  row.set_member("segments", Json::make_array(segments));
  row.add_missing_members(Json::make_object(
      {{"duration", Json::make_number(to_seconds(prediction.video_duration))},
       {"frames_sent", Json::make_count(prediction.frame_count)},
       {"usage", make_usage_json(prediction.prompt_token_count, prediction.completion_token_count)},
       {"repairs", Json::make_string_array({prediction.fixups.begin(), prediction.fixups.end()})},
       {"warnings", Json::make_string_array(prediction.warnings)},
       {"prompt", Json::make_string(prediction.prompt_text)},
       {"answer", Json::make_string(prediction.response_text)}}));
  return row;
}

Json to_json(const ParsedCut& cut) {
  if (!cut.range) return Json::make_object({{"unread", Json::make_string(cut.unparsed_text)}});
  Json cut_json = Json::make_object({{"start", Json::make_number(to_seconds(cut.range->start))},
                                     {"end", Json::make_number(to_seconds(cut.range->end))}});
  if (!cut.rationale.empty()) cut_json.set_member("rationale", Json::make_string(cut.rationale));
  return cut_json;
}

}  // namespace medit
