#include "medit/mllm/event_stream.h"

#include <format>

#include "support/check.h"
#include "support/rng.h"

namespace medit {
namespace {

std::vector<std::string> parse_in_random_chunks(std::string_view bytes, test::Rng& rng) {
  std::vector<std::string> events;
  EventStream stream{[&](const std::string& event_data) { events.push_back(event_data); }};
  for (std::size_t chunk_size = 0; !bytes.empty(); bytes.remove_prefix(chunk_size))
    stream.parse_chunk(bytes.substr(0, chunk_size = rng.generate_integer<std::size_t>(
                                           1, std::min<std::size_t>(bytes.size(), 4))));
  stream.finish_parsing();
  return events;
}

TEST(events_are_independent_of_chunk_boundaries) {
  test::Rng rng{1};
  for (int iteration = 0; iteration < 100; ++iteration) {
    const char* line_ending = rng.choose_element(std::array{"\n", "\r\n", "\r"});
    EXPECT_EQ(
        parse_in_random_chunks(
            std::format(": ping{0}{0}event: x{0}data: a{0}data:b{0}{0}{0}data: c", line_ending),
            rng),
        std::vector<std::string>{"a\nb", "c"});
    EXPECT_EQ(parse_in_random_chunks(std::format("{{{0}{0}}}", line_ending), rng),
              std::vector<std::string>{"{\n\n}"});
  }
}

TEST(oversized_event_is_rejected) {
  EventStream stream{[](const std::string&) {}};
  EXPECT_ERROR(stream.parse_chunk(std::string(EventStream::kMaxEventBytes + 1, 'x')),
               "exceeds the size limit of 8 MiB");
}

}  // namespace
}  // namespace medit
