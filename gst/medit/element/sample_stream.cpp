#include "medit/element/sample_stream.h"

#include "medit/gstutil/caps.h"
#include "medit/sampling/frame_preprocessor.h"

namespace medit {

SampleStream::SampleStream(GstBaseSrc* base_src, SampleRequest request)
    : base_src_{base_src}, request_{std::move(request)} {
  if (request_.source_path.empty())
    throw Error{ErrorCode::read_failed,
                "property location is not set: expected the path of the source video"};
}

GstFlowReturn SampleStream::create_buffer(GstBuffer** buffer) noexcept {
  // After an exception, this value pauses the task without a second error message.
  GstFlowReturn flow_return = GST_FLOW_FLUSHING;
  error_reporter_.run_and_report_errors([&] {
    std::optional<Sample> frame = read_sample();
    if (!frame) {
      flow_return = GST_FLOW_EOS;
    } else if (negotiate_caps(frame->caps)) {
      if (frame_copier_) frame->buffer = frame_copier_->remove_padding(std::move(frame->buffer));
      *buffer = frame->buffer.release();
      flow_return = GST_FLOW_OK;
    } else if (!GST_PAD_IS_FLUSHING(GST_BASE_SRC_PAD(base_src_))) {
      flow_return = GST_FLOW_NOT_NEGOTIATED;
    }
  });
  return flow_return;
}

std::optional<Sample> SampleStream::read_sample() {
  if (!sample_reader_) {
    const Caps peer_caps{gst_pad_peer_query_caps(GST_BASE_SRC_PAD(base_src_), nullptr)};
    request_.encode_as_jpeg = !can_intersect_caps(peer_caps, "video/x-raw");
    sample_reader_.emplace(request_, [this](Time duration) {
      duration_ = duration;
      gst_element_post_message(GST_ELEMENT(base_src_),
                               gst_message_new_duration_changed(GST_OBJECT(base_src_)));
    });
  }
  std::unique_lock lock{stop_source_mutex_};
  const std::stop_token stop_token = stop_source_.get_token();
  lock.unlock();
  return sample_reader_->read_sample(stop_token);
}

bool SampleStream::negotiate_caps(const Caps& frame_caps) {
  if (frame_caps.get() == frame_caps_.get()) return true;
  Caps output_caps = frame_caps_ = frame_caps;
  gst_caps_set_simple(output_caps.make_writable(), kSampledCapsFieldName, G_TYPE_BOOLEAN, TRUE,
                      nullptr);
  return gst_base_src_set_caps(base_src_, output_caps.get()) && gst_base_src_negotiate(base_src_);
}

void SampleStream::decide_allocation(GstQuery* query) {
  // The sampler allocates its own frames, so GstBaseSrc must not activate a downstream pool.
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
  frame_copier_.reset();
  if (frame_caps_ && !request_.encode_as_jpeg &&
      !gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr))
    frame_copier_.emplace(frame_caps_);
}

void SampleStream::interrupt_read() {
  const std::scoped_lock lock{stop_source_mutex_};
  stop_source_.request_stop();
}

void SampleStream::resume_reading() {
  const std::scoped_lock lock{stop_source_mutex_};
  stop_source_ = {};
}

void SampleStream::report_flow_error(GstFlowReturn flow) {
  error_reporter_.report_error({ErrorCode::processing_failed,
                                "{}: streaming stopped downstream of the src pad ({})",
                                request_.source_path, gst_flow_get_name(flow)});
}

bool SampleStream::query_duration(GstQuery* query) const {
  GstFormat format = GST_FORMAT_UNDEFINED;
  gst_query_parse_duration(query, &format, nullptr);
  const Time duration = duration_;
  if (format != GST_FORMAT_TIME || duration <= 0s) return false;
  gst_query_set_duration(query, format, duration.count());
  return true;
}

}  // namespace medit
