#include "medit/sampling/sampler.h"

#include <algorithm>

#include "medit/decode/frame_decoder.h"
#include "medit/gstutil/ordered_pool.h"
#include "medit/sampling/frame_cache.h"
#include "medit/sampling/frame_preprocessor.h"
#include "medit/session/edit_session.h"
#include "medit/util/log.h"

namespace medit {
namespace {

constexpr std::size_t kMaxBufferedBytes = 32 << 20;
constexpr unsigned kMaxWorkerCount = 16;
/// Demuxing sequentially through a shorter interval is faster than seeking over it.
constexpr Time kMinSeekDistance = 10s;
/// A longer video is indexed and planned in chunks, which bounds the memory use.
constexpr Time kMaxIndexDuration = 15min;
/// A job covers many frames, because starting a decoder costs about as much as decoding 5 frames.
constexpr std::size_t kTargetFramesPerJob = 500;

/// Decodes each frame that precedes a timestamp gap in `packet_index`, and throws if it is corrupt.
/// Only a decoder can distinguish a long frame duration from corrupt data that the demuxer skipped.
void verify_timestamp_gaps(Track& track, PacketIndex packet_index, TimeRange pts_range,
                           const std::stop_token& stop_token) {
  mark_timestamp_gaps(packet_index, pts_range.end,
                      track.get_frame_rate().convert_frames_to_time(1));
  for (const PacketInfo& packet : packet_index) {
    if (!packet.should_verify) continue;
    decode_frames(track, {packet.pts, packet.pts + 1ns}, 1, stop_token, [](Time, const Sample&) {});
  }
}

PacketIndex read_packet_index(Track& track, TimeRange pts_range,
                              const std::stop_token& stop_token) {
  PacketIndex packet_index;
  PacketCursor cursor = track.read_range(pts_range, stop_token);
  while (const auto packet = cursor.read_packet()) {
    // Without this check, a lost frame would be replaced silently by the nearest remaining frame.
    if (!track.has_sample_table()) throw_if_corrupt(*packet);
    packet_index.push_back({
        .pts = packet->pts,
        .random_access_type = packet->parsed_info.random_access_type,
        .is_displayed = packet->is_displayed,
        .is_reference = packet->parsed_info.is_reference,
    });
  }
  if (!track.has_sample_table()) verify_timestamp_gaps(track, packet_index, pts_range, stop_token);
  return packet_index;
}

std::vector<SampleRun> plan_track_runs(Track& track, const SamplingParams& sampling_params,
                                       Time duration, const std::stop_token& stop_token) {
  // The radius exceeds the maximum distance by which a target time is snapped to a frame.
  constexpr Time kMinSearchRadius = 101ms;
  const std::vector<Time> target_times = compute_sample_times(sampling_params, duration);
  const Time time_tolerance = compute_sample_tolerance(sampling_params, duration);
  const Time search_radius = std::max(time_tolerance, kMinSearchRadius);
  const bool is_sparse =
      target_times.size() > 1 && target_times[1] > 2 * search_radius + kMinSeekDistance;
  const std::size_t chunk_count = track.can_seek() ? 1 + duration / kMaxIndexDuration : 1;
  const std::size_t times_per_chunk =
      is_sparse && track.can_seek() ? 1 : (target_times.size() + chunk_count - 1) / chunk_count;
  MEDIT_INFO(sampling, "{} target times in {}, tolerance {}, {} per index chunk, source is {}",
             target_times.size(), format_time(duration), format_time(time_tolerance),
             times_per_chunk, track.can_seek() ? "seekable" : "not seekable");

  std::vector<SampleRun> runs;
  for (std::size_t start_index = 0; start_index < target_times.size();
       start_index += times_per_chunk) {
    const std::span chunk_times = std::span{target_times}.subspan(
        start_index, std::min(times_per_chunk, target_times.size() - start_index));
    const TimeRange pts_range{std::max<Time>(chunk_times.front() - search_radius, 0s),
                              chunk_times.back() + search_radius + 1ns};
    for (SampleRun& run : plan_samples(read_packet_index(track, pts_range, stop_token), chunk_times,
                                       time_tolerance)) {
      // Adjacent chunks may both select a frame whose duration spans their boundary.
      if (!runs.empty())
        std::erase_if(run.frame_times,
                      [&](Time pts) { return pts <= runs.back().frame_times.back(); });
      if (!run.frame_times.empty()) runs.push_back(std::move(run));
    }
  }
  return runs;
}

/// Merges consecutive `runs` that start at the same keyframe, so that a GOP is decoded once. If
/// `is_seekable` is false, merges all of them, so that the file is read once.
void merge_runs(std::vector<SampleRun>& runs, bool is_seekable) {
  std::vector<SampleRun> merged_runs;
  for (SampleRun& run : runs) {
    if (merged_runs.empty() ||
        (is_seekable && run.decode_start_time != merged_runs.back().decode_start_time)) {
      merged_runs.push_back(std::move(run));
    } else {
      std::ranges::copy(run.frame_times, std::back_inserter(merged_runs.back().frame_times));
      merged_runs.back().decoded_frame_count =
          std::max(merged_runs.back().decoded_frame_count, run.decoded_frame_count);
    }
  }
  runs = std::move(merged_runs);
}

/// Partitions `runs` into batches of decreasing size, so that `worker_count` workers finish at
/// about the same time.
std::vector<std::span<const SampleRun>> partition_runs(std::span<const SampleRun> runs,
                                                       unsigned worker_count) {
  std::size_t remaining_frame_count = 0;
  for (const SampleRun& run : runs) remaining_frame_count += run.decoded_frame_count;
  std::vector<std::span<const SampleRun>> batches;
  while (!runs.empty()) {
    const std::size_t target_frame_count =
        std::min(kTargetFramesPerJob, remaining_frame_count / worker_count / 2);
    std::size_t run_count = 0;
    std::size_t frame_count = 0;
    while (run_count < runs.size() && (run_count == 0 || frame_count < target_frame_count))
      frame_count += runs[run_count++].decoded_frame_count;
    batches.push_back(runs.first(run_count));
    runs = runs.subspan(run_count);
    remaining_frame_count -= frame_count;
  }
  return batches;
}

/// Holds the runs of one source that one decoder instance processes.
struct SamplingJob {
  MediaFile* source;
  std::vector<SampleRun> runs;
  Clip clip{.source_range = {0s, kMaxTime}};  // The source-to-output timestamp mapping.
};

std::vector<SamplingJob> plan_source_jobs(MediaFile& source, const SamplingParams& sampling_params,
                                          const std::stop_token& stop_token,
                                          const SampleSink& sink) {
  const Time duration = source.get_duration(stop_token);
  sink.on_start(duration);
  std::vector<SampleRun> runs =
      plan_track_runs(source.get_video_track(), sampling_params, duration, stop_token);
  if (runs.empty()) throw Error{ErrorCode::corrupt_stream, "no frame found at any sample time"};
  merge_runs(runs, source.get_video_track().can_seek());
  std::vector<SamplingJob> jobs;
  for (const std::span<const SampleRun> batch :
       partition_runs(runs, std::min(get_core_count(), kMaxWorkerCount)))
    jobs.push_back({&source, {batch.begin(), batch.end()}});
  return jobs;
}

std::vector<SamplingJob> plan_edit_jobs(EditSession& session, const SamplingParams& sampling_params,
                                        const std::stop_token& stop_token, const SampleSink& sink) {
  const Time duration = session.get_timeline().get_duration();
  sink.on_start(duration);
  const std::vector<Time> output_times = compute_sample_times(sampling_params, duration);
  std::vector<SamplingJob> jobs;
  for (const Clip& clip : session.get_timeline().clips) {
    std::vector<Time> source_times;
    for (auto output_time_iterator = std::ranges::lower_bound(output_times, clip.output_start_time);
         output_time_iterator != output_times.end() &&
         *output_time_iterator < clip.get_output_range().end;
         ++output_time_iterator)
      source_times.push_back(clip.to_source_time(*output_time_iterator));
    if (source_times.empty())
      source_times.push_back(clip.source_range.start + clip.source_range.get_duration() / 2);
    session.visit_clip_source(clip, [&](MediaFile& source) {
      PacketIndex packet_index =
          read_packet_index(source.get_video_track(), clip.get_pts_range(), stop_token);
      for (PacketInfo& packet : packet_index)
        packet.is_displayed = packet.is_displayed && clip.get_pts_range().contains(packet.pts);
      jobs.push_back({&source,
                      plan_samples(packet_index, source_times,
                                   compute_sample_tolerance(sampling_params, duration)),
                      clip});
    });
  }
  return jobs;
}

void log_sampling_plan(const std::vector<SamplingJob>& jobs, const std::string& source_path,
                       unsigned worker_count) {
  std::size_t total_sampled_frame_count = 0;
  std::size_t total_decoded_frame_count = 0;
  for (std::size_t job_index = 0; job_index < jobs.size(); ++job_index) {
    const std::vector<SampleRun>& runs = jobs[job_index].runs;
    std::size_t sampled_frame_count = 0;
    std::size_t decoded_frame_count = 0;
    for (const SampleRun& run : runs) {
      sampled_frame_count += run.frame_times.size();
      decoded_frame_count += run.decoded_frame_count;
    }
    MEDIT_DEBUG(sampling, "job {}: {} runs from {}, {} frames to sample, {} to decode", job_index,
                runs.size(), format_time(runs.empty() ? Time{} : runs[0].decode_start_time),
                sampled_frame_count, decoded_frame_count);
    total_sampled_frame_count += sampled_frame_count;
    total_decoded_frame_count += decoded_frame_count;
  }
  MEDIT_INFO(sampling, "plan for {}: {} frames to sample, {} to decode, {} jobs, {} workers",
             source_path, total_sampled_frame_count, total_decoded_frame_count, jobs.size(),
             worker_count);
}

void run_sampling_jobs(const std::vector<SamplingJob>& jobs, const SampleRequest& request,
                       const std::stop_token& stop_token, const SampleCallback& on_sample) {
  const unsigned core_count = get_core_count();
  const auto worker_count =
      static_cast<unsigned>(std::min<std::size_t>({jobs.size(), core_count, kMaxWorkerCount}));
  log_sampling_plan(jobs, request.source_path, worker_count);
  const auto run_job = [&](std::size_t job_index, const std::stop_token& job_stop_token,
                           const SampleCallback& on_job_sample) {
    const SamplingJob& job = jobs[job_index];
    Track& track = job.source->get_video_track();
    FramePreprocessor preprocessor{request.sampling_params,
                                   job.source->get_video_metadata().orientation};
    const auto on_frame = [&](Time source_pts, Sample frame) {
      GstBuffer* buffer = frame.buffer.make_writable();
      buffer->pts = to_clock_time(job.clip.to_output_time(source_pts));
      buffer->duration = to_clock_time(track.get_frame_rate().convert_frames_to_time(1));
      buffer->dts = GST_CLOCK_TIME_NONE;
      GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_DELTA_UNIT);
      Sample converted_frame = preprocessor.convert_frame(std::move(frame));
      on_job_sample(request.encode_as_jpeg ? preprocessor.encode_jpeg(std::move(converted_frame))
                                           : std::move(converted_frame));
    };
    with_error_context(job.source->get_path(), [&] {
      decode_samples(track, job.runs, std::min(core_count / worker_count, kMaxWorkerCount),
                     job_stop_token, on_frame);
    });
  };
  OrderedPool pool{jobs.size(), worker_count, kMaxBufferedBytes, run_job};
  for (std::size_t i = 0; i < jobs.size(); ++i) pool.drain_next_job(stop_token, on_sample);
}

void sample_uncached_frames(const SampleRequest& request, const std::stop_token& stop_token,
                            const SampleSink& sink) {
  if (request.cut_list) {
    EditSession session{{.source_path = request.source_path}, *request.cut_list, 0s, stop_token};
    run_sampling_jobs(plan_edit_jobs(session, request.sampling_params, stop_token, sink), request,
                      stop_token, sink.on_sample);
    return;
  }
  MediaFile source{request.source_path, 0, stop_token};
  const std::vector<SamplingJob> jobs = with_error_context(request.source_path, [&] {
    return plan_source_jobs(source, request.sampling_params, stop_token, sink);
  });
  run_sampling_jobs(jobs, request, stop_token, sink.on_sample);
}

}  // namespace

void sample_video(const SampleRequest& request, const std::stop_token& stop_token,
                  const SampleSink& sink) {
  std::optional<FrameCache> frame_cache;
  if (request.encode_as_jpeg && request.use_cache && !request.cut_list) {
    frame_cache.emplace(request.source_path, request.sampling_params);
  } else {
    MEDIT_DEBUG(sampling, "frame cache is bypassed: cache={}, JPEG output={}, cut list={}",
                request.use_cache, request.encode_as_jpeg, request.cut_list != nullptr);
  }
  const auto on_cached_frame = [&](const JpegFrame& frame) {
    throw_if_stop_requested(stop_token);
    sink.on_sample(to_jpeg_sample(frame));
  };
  if (frame_cache && frame_cache->read_entry(sink.on_start, on_cached_frame)) return;

  const auto on_start = [&](Time duration) {
    if (frame_cache) frame_cache->start_entry(duration);
    sink.on_start(duration);
  };
  const auto on_sample = [&](Sample frame) {
    if (frame_cache) frame_cache->write_frame(to_jpeg_frame(frame));
    sink.on_sample(std::move(frame));
  };
  sample_uncached_frames(request, stop_token, {on_start, on_sample});
  if (frame_cache) frame_cache->commit_entry();
}

}  // namespace medit
