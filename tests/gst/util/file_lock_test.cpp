#include "medit/util/file_lock.h"
#include "medit/util/threads.h"
#include "support/check.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

TEST(file_lock_provides_mutual_exclusion) {
  test::write_file("counter.txt", "0");
  run_jobs_in_parallel(200, 8, [](std::size_t) {
    const auto lock = FileLock::acquire_lock("counter.txt");
    lock->write_file("counter.txt", std::to_string(std::stoi(test::read_file("counter.txt")) + 1));
  });
  EXPECT_EQ(test::read_file("counter.txt"), "200");
  EXPECT_EQ(std::distance(fs::directory_iterator{"."}, {}), 1);
}

TEST(remove_stale_files_preserves_files_in_use) {
  const auto active_lock = FileLock::try_acquire_lock("locked.mp4");
  EXPECT(!FileLock::try_acquire_lock("locked.mp4"));
  const AtomicFile locked_file{"locked.mp4", {}, active_lock->get_temporary_file_prefix()};
  const AtomicFile unlocked_file{"unlocked.mp4", {}};
  const std::string stale_prefix =
      FileLock::try_acquire_lock("stale.mp4")->get_temporary_file_prefix();
  for (const char* suffix : {"lock", "x.part", "x.part.scratch"})
    test::write_file(stale_prefix + suffix, "");
  FileLock::remove_stale_files(".");
  EXPECT(fs::exists(locked_file.get_temporary_path()) &&
         fs::exists(unlocked_file.get_temporary_path()));
  EXPECT_EQ(std::distance(fs::directory_iterator{"."}, {}), 3);
}

}  // namespace
}  // namespace medit
