#pragma once

#include <array>
#include <memory>
#include <set>
#include <utility>

#include "medit/plan/splice_plan.h"
#include "medit/session/edit_session.h"
#include "medit/splice/encoder_override.h"

namespace medit {

inline constexpr const char* kQualityHelp = "Quality of the re-encoded frames and of the audio";
inline constexpr const char* kReencodeHelp = "Re-encode every frame, and disable stream copy";
inline constexpr const char* kVerifyHelp = "Also decode the copied packets, to detect corrupt data";

/// The user-visible name of each EncoderQuality, indexed by its value.
inline constexpr std::array kQualityNames{"draft", "standard", "high", "best"};

[[nodiscard]] constexpr const char* get_quality_name(EncoderQuality quality) {
  return kQualityNames.at(std::to_underlying(quality));
}

struct SpliceSettings {
  EncoderQuality quality = EncoderQuality::standard;
  bool reencode = false;  ///< Whether to re-encode every frame instead of stream-copying.
  bool verify = false;    ///< Whether to also decode copied packets, to detect corrupt payloads.
  /// The input of parse_encoder_override(). An empty string selects the default encoder.
  std::string encoder_description;
};

/// Describes the capabilities of the element downstream of the splice.
struct DownstreamCaps {
  Caps caps;
  bool can_store_orientation = false;  ///< Whether the container can store a display matrix.
};

/// Holds the splice plan and the codec selection, which are fixed before any frame is encoded.
struct SpliceConfig {
  const Codec* codec = nullptr;
  std::unique_ptr<BitstreamSplicer> splicer;
  SplicePlan plan;
  /// The reason why frames outside the boundary segments are re-encoded, or empty if none are.
  std::string reencode_reason;
  /// One message for each feature of the sources that the output does not preserve.
  std::set<std::string> warnings;

  /// Whether each frame is rotated and flipped to its display orientation. If the flag is false,
  /// the output needs the display matrix of the first source.
  bool should_apply_orientation = false;
  /// The first keyframe of the first stream-copied source, or null if nothing is copied.
  Sample first_source_keyframe;
  /// The caps of the first stream-copied packet, or null if nothing is copied.
  Caps stream_copy_caps;
  /// The settings of the boundary encoder. `raw_caps` is null if no frame is encoded.
  EncoderSettings encoder_settings;
  std::optional<EncoderOverride> encoder_override;
};

/// Indexes the packets of every clip in `session`, plans which are stream-copied, and selects a
/// codec that `downstream_caps` accepts and the raw format for the frames that are re-encoded.
[[nodiscard]] SpliceConfig build_splice_config(EditSession& session, const SpliceSettings& settings,
                                               const DownstreamCaps& downstream_caps,
                                               const std::stop_token& stop_token);

}  // namespace medit
