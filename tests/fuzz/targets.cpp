#include "fuzz/targets.h"

#include <algorithm>
#include <array>

#include "medit/eval/reward/reward.h"
#include "medit/mllm/curl/curl_backend.h"
#include "medit/mllm/event_stream.h"
#include "medit/mllm/provider.h"
#include "medit/response/response_parser.h"
#include "medit/response/short_responses.h"
#include "medit/timeline/conversion.h"
#include "medit/train/message_generation.h"
#include "medit/util/records/record_reader.h"
#include "medit/util/strings.h"

namespace medit::fuzz {
namespace {

/// Parses `input` as the cut list file `input_path`, converts it to each format, and asserts that
/// each output parses to the number of cuts that were written.
void fuzz_cut_list(std::string_view input, const char* input_path) {
  const auto get_video_info = [](const Cut&) {
    return VideoInfo{.frame_rate = {30000, 1001}, .get_duration = [] { return Time{2h}; }};
  };
  CutList cut_list;
  const auto parse_input = [&] {
    validate_utf8(input);
    cut_list = parse_cut_list(input, input_path, {.flatten = true});
  };
  if (!try_operation(parse_input)) return;
  try_operation(
      [&] { std::ignore = RewardReference{cut_list, {}}.compute_reward("[[1, 2]]", {}); });
  for (const char* output_path : {"out.json", "out.otio", "out.edl", "out.csv"}) {
    ConversionResult conversion;
    if (!try_operation(
            [&] { conversion = convert_cut_list(cut_list, output_path, "", get_video_info); }))
      continue;
    CutList reparsed_list;
    assert_invariant(
        try_operation([&] { reparsed_list = parse_cut_list(conversion.text, output_path); }),
        "the converter's output can be parsed");
    assert_invariant(reparsed_list.cuts.size() == conversion.cut_count,
                     "the converter's output has the cut count that it reported");
  }
}

void fuzz_json(std::string_view input) {
  fuzz_cut_list(input, "in.json");
  try_operation([&] { std::ignore = parse_records(input, "in.jsonl"); });
  std::string json_text;
  if (!try_operation([&] { json_text = Json::parse(input).serialize(); })) return;
  assert_invariant(try_operation([&] {
                     assert_invariant(Json::parse(json_text).serialize() == json_text,
                                      "JSON serialization round-trips");
                   }),
                   "serialized JSON is valid");
}

void fuzz_csv(std::string_view input) {
  fuzz_cut_list(input, "in.csv");
  try_operation([&] {
    validate_utf8(input);
    std::ignore = parse_csv_records(input, "in.csv", "video_id");
  });
}

/// Passes `input` to `parser` in chunks of `chunk_size` bytes, and then signals the end of input.
void parse_in_chunks(auto& parser, std::string_view input, std::size_t chunk_size) {
  for (std::size_t offset = 0; offset < input.size(); offset += chunk_size)
    parser.parse_chunk(input.substr(offset, chunk_size));
  parser.finish_parsing();
}

void fuzz_response(std::string_view input) {
  ResponseParser single_chunk_parser;
  ResponseParser bytewise_parser;
  parse_in_chunks(single_chunk_parser, input, input.size());
  parse_in_chunks(bytewise_parser, input, 1);
  assert_invariant(std::ranges::equal(single_chunk_parser.get_cuts(), bytewise_parser.get_cuts()),
                   "the result is independent of the chunk size");
  static const RewardReference kReference{parse_cut_list("[[4, 9], [20, 30]]", "reference.json"),
                                          {}};
  const double reward = kReference.compute_reward(input, {}).total;
  assert_invariant(reward >= 0 && reward <= 1, "the reward is in [0, 1]");
  std::ignore = parse_pairwise_choice(input);
  std::ignore = parse_rating(input, "ambiguity");
  std::ignore = parse_generated_messages(input);
}

void fuzz_event_stream(std::string_view input) {
  std::array<std::vector<std::string>, 2> events_by_parser;
  EventStream single_chunk_parser{
      [&](const std::string& event_data) { events_by_parser[0].push_back(event_data); }};
  EventStream bytewise_parser{
      [&](const std::string& event_data) { events_by_parser[1].push_back(event_data); }};
  parse_in_chunks(single_chunk_parser, input, input.size());
  parse_in_chunks(bytewise_parser, input, 1);
  assert_invariant(events_by_parser[0] == events_by_parser[1],
                   "the result is independent of the chunk size");
  install_curl_backend();
  static const Url kUrl = Url::from_string("http://127.0.0.1/v1");  // No request is sent.
  static const std::array kProviders{make_openai_provider({.model_name = "test-model"}, kUrl),
                                     make_gemini_provider({.model_name = "test-model"}, kUrl)};
  for (const auto& provider : kProviders) {
    ChatResponse response;
    for (const std::string& event_data : events_by_parser[0]) {
      try_operation([&] { provider->read_event(parse_server_json(event_data), response); });
      try_operation([&] { std::ignore = provider->parse_error_response(429, event_data); });
    }
  }
}

constexpr std::array<Target, 7> kTargets{
    {{"json", fuzz_json},
     {"edl", [](std::string_view input) { fuzz_cut_list(input, "in.edl"); }},
     {"csv", fuzz_csv},
     {"responses", fuzz_response},
     {"events", fuzz_event_stream},
     {"bitstreams", fuzz_bitstream},
     {"boxes", fuzz_mp4_boxes}}};

}  // namespace

std::span<const Target> get_targets() { return kTargets; }

}  // namespace medit::fuzz
