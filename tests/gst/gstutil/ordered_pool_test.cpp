#include <atomic>
#include <latch>

#include "medit/gstutil/ordered_pool.h"
#include "support/check.h"

namespace medit {
namespace {

/// Returns a sample of 100 bytes whose buffer has the offset `buffer_offset`.
Sample make_sample(std::size_t buffer_offset) {
  const Buffer buffer{gst_buffer_new_allocate(nullptr, 100, nullptr)};
  buffer->offset = buffer_offset;
  return {{}, buffer};
}

TEST(samples_are_output_in_job_order_regardless_of_completion_order) {
  std::latch second_job_latch{1};
  OrderedPool pool{
      2, 2, 1000,
      [&](std::size_t job_index, const std::stop_token&, const SampleCallback& on_sample) {
        if (job_index == 0) second_job_latch.wait();
        on_sample(make_sample(job_index));
        if (job_index == 1) second_job_latch.count_down();
      }};
  std::vector<std::size_t> job_indices;
  for (int i = 0; i < 2; ++i)
    pool.drain_next_job(
        {}, [&](const Sample& sample) { job_indices.push_back(sample.buffer->offset); });
  EXPECT_EQ(job_indices, std::vector<std::size_t>{0, 1});
}

TEST(queued_samples_are_bounded_by_max_buffered_bytes) {
  std::atomic<int> queued_sample_count = 0;
  OrderedPool pool{
      20, 3, 1000,
      [&](std::size_t job_index, const std::stop_token&, const SampleCallback& on_sample) {
        for (int i = 0; i < 200; ++i, ++queued_sample_count) on_sample(make_sample(job_index));
      }};
  int max_queued_sample_count = 0;
  for (int i = 0; i < 20; ++i)
    pool.drain_next_job({}, [&](const Sample&) {
      max_queued_sample_count = std::max(max_queued_sample_count, queued_sample_count--);
    });
  EXPECT(max_queued_sample_count <= 16);
}

TEST(job_error_is_rethrown_after_its_samples_are_output) {
  int received_sample_count = 0;
  const auto run_failing_job = [](const std::stop_token&, const SampleCallback& on_sample) {
    on_sample(make_sample(0));
    throw Error{ErrorCode::processing_failed, "job failed"};
  };
  EXPECT_ERROR(run_buffered_job(
                   1000, {}, [&](const Sample&) { ++received_sample_count; }, run_failing_job),
               "job failed");
  EXPECT_EQ(received_sample_count, 1);
}

TEST(stop_request_cancels_an_infinite_job) {
  std::stop_source stop_source;
  bool is_cancelled = false;
  try {
    run_buffered_job(
        1000, stop_source.get_token(), [&](const Sample&) { stop_source.request_stop(); },
        [](const std::stop_token&, const SampleCallback& on_sample) {
          for (;;) on_sample(make_sample(0));
        });
  } catch (const Cancelled&) {
    is_cancelled = true;
  }
  EXPECT(is_cancelled);
}

}  // namespace
}  // namespace medit
