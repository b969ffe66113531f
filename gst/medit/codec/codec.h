#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "medit/codec/color.h"
#include "medit/gstutil/element_spec.h"
#include "medit/gstutil/gst_ref.h"
#include "medit/plan/packet_info.h"

/// The interface between smart rendering and the video codecs. Each codec defines a Codec
/// descriptor in its own directory. descriptors.h declares it, and codec.cpp registers it.
namespace medit {

/// The out-of-band headers that are required to decode a packet, such as its SPS and PPS.
using ActiveParameterSets = std::vector<Bytes>;

struct ParsedPacketInfo {
  RandomAccessType random_access_type = RandomAccessType::none;
  bool is_reference = true;       ///< True if other frames may reference this packet.
  bool is_frame = true;           ///< True if decoding the packet outputs a frame.
  int lookahead_frame_count = 0;  ///< The value for PacketInfo::lookahead_frame_count.
  /// The parameter sets that the packet uses, or null if it must not be stream-copied.
  std::shared_ptr<const ActiveParameterSets> parameter_sets;
  /// A description of the detected corruption, or an empty string if there is none.
  std::string_view corruption_reason;
  /// The name of a feature of the packet that the output cannot preserve, or an empty string.
  std::string_view dropped_feature;
};

/// Parses the packet headers of one stream, in decode order.
class BitstreamParser {
 public:
  virtual ~BitstreamParser() = default;
  /// Sets the caps of the subsequent packets.
  virtual void set_caps(Caps caps) { caps_ = std::move(caps); }
  /// Parses `packet`. `has_keyframe_flag` is true if the container flags it as a keyframe.
  virtual ParsedPacketInfo parse_packet(ByteView packet, bool has_keyframe_flag) = 0;
  /// Returns the caps, with corrections from the headers that have been parsed.
  [[nodiscard]] const Caps& get_caps() const { return caps_; }

 protected:
  Caps caps_;
};

enum class EncoderQuality { draft, standard, high, best };

struct EncoderSettings {
  Caps raw_caps;  ///< The caps of the encoder's input frames.
  /// The colour tags to write. Unlike raw caps, they can leave values unspecified.
  ColorCodes color_codes;
  EncoderQuality quality = EncoderQuality::standard;
  unsigned thread_count = 1;
};

struct EncoderPipelineSpec {
  std::vector<ElementSpec> element_specs;  ///< The elements must not reorder frames.
  Caps output_caps;
};

/// The inputs from which the output caps are built, before the first packet is written.
struct OutputStreamParams {
  /// The caps of the stream-copied packets or, if there are none, the frame size, rate and colour.
  Caps caps;
  Sample encoded_keyframe;  ///< A keyframe from the encoder, or null if no frame is re-encoded.
  /// The first packet of the source, or null if no packet is stream-copied.
  Sample first_keyframe;
  ColorCodes color_codes;
};

/// The role of a packet in the output stream.
struct PacketContext {
  RandomAccessType random_access_type = RandomAccessType::none;
  bool is_encoded = false;  ///< True if the packet is re-encoded, and false if it is stream-copied.
  bool is_segment_start = false;
};

/// A bitstream filter that merges stream-copied and re-encoded packets into one stream with a
/// single sample description. Its methods must be called in this order: add_parameter_sets(),
/// make_encoder_spec(), build_caps(), filter_packet().
class BitstreamSplicer {
 public:
  virtual ~BitstreamSplicer() = default;
  /// Adds `parameter_sets` to the output's sample description. Returns the rejection reason if the
  /// packets that use them cannot be stream-copied, and otherwise nullopt.
  virtual std::optional<std::string_view> add_parameter_sets(
      const ActiveParameterSets& parameter_sets) = 0;
  /// Returns the encoder pipeline for boundary segments. It may be called from any thread after the
  /// last call to add_parameter_sets().
  [[nodiscard]] virtual EncoderPipelineSpec make_encoder_spec(
      const EncoderSettings& settings) const = 0;
  /// Returns the caps of the output stream.
  virtual Caps build_caps(const OutputStreamParams& params) = 0;
  /// Returns `packet` rewritten for the muxer. It must be called for each packet, in decode order.
  virtual Buffer filter_packet(const Sample& packet, const PacketContext& context) = 0;
};

inline constexpr std::string_view kFormatChangeReason =
    "the video format changes within the stream";

struct Codec {
  std::string_view name;
  const char* media_type;
  /// The caps of the packets that the BitstreamParser reads and the BitstreamSplicer outputs.
  const char* packet_caps_string;
  /// The raw video caps that the encoder accepts.
  const char* raw_caps_string;
  /// True if players support HDR in this codec.
  bool is_preferred_for_hdr = false;
  /// The parser element that converts packets to byte-stream format for MPEG-TS, or null.
  const char* stream_parser_name;
  /// A decoder that is faster than the highest-ranked one and is used if installed, or null.
  const char* fast_decoder_name;
  std::unique_ptr<BitstreamParser> (*make_parser)();
  /// The factory of the splicer, or null for a codec that can be read but not written.
  std::unique_ptr<BitstreamSplicer> (*make_splicer)();
  /// Returns the buffer of `keyframe` with the SEI from `first_keyframe` that a decoder needs in
  /// order to start at `keyframe`. The pointer is null if the codec needs none.
  Buffer (*prepend_encoder_sei)(const Sample& first_keyframe, const Sample& keyframe);
};

/// Returns a new `Derived` as a `Base`. It implements the factory functions of a Codec.
template <typename Base, typename Derived>
std::unique_ptr<Base> make_instance() {
  return std::make_unique<Derived>();
}

/// Returns the codecs that can be written, in order of preference for a full re-encode.
[[nodiscard]] std::span<const Codec* const> get_writable_codecs();
/// Returns the codec of `caps`. For an unknown media type, it returns a generic codec that uses the
/// container's keyframe flags and has no BitstreamSplicer.
[[nodiscard]] const Codec& find_codec(const Caps& caps);

}  // namespace medit
