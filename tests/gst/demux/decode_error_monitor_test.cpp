#include <algorithm>
#include <numeric>

#include "medit/demux/decode_error_monitor.h"
#include "support/check.h"

namespace medit {
namespace {

TEST(repeated_byte_run_is_detected_at_any_offset) {
  Bytes intact_packet(500);
  std::ranges::iota(intact_packet, 1);
  EXPECT(!is_possibly_overwritten(intact_packet));
  for (int offset = 0; offset <= 436; ++offset) {
    Bytes packet = intact_packet;
    std::fill_n(packet.begin() + offset, 64, 0xFF);
    EXPECT(is_possibly_overwritten(packet));
  }
  intact_packet.resize(506);
  EXPECT(is_possibly_overwritten(intact_packet));
}

}  // namespace
}  // namespace medit
