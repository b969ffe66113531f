#include "medit/util/atomic_file.h"
#include "support/check.h"

namespace medit {
namespace {

namespace fs = std::filesystem;

auto count_directory_entries() { return std::distance(fs::directory_iterator{"."}, {}); }

TEST(commit_file_replaces_destination_and_preserves_permissions) {
  test::write_file("output.mp4", "old");
  fs::permissions("output.mp4", fs::perms::owner_read | fs::perms::owner_write);
  AtomicFile file{"output.mp4", {}};
  test::write_file(file.get_temporary_path(), "new");
  EXPECT_EQ(test::read_file("output.mp4"), "old");
  file.commit_file();
  EXPECT_EQ(test::read_file("output.mp4"), "new");
  EXPECT((fs::status("output.mp4").permissions() & fs::perms::others_read) == fs::perms::none);
  EXPECT_EQ(count_directory_entries(), 1);
}

TEST(destructor_removes_temporary_files) {
  {
    const AtomicFile file{"output.mp4", {}};
    test::write_file(file.get_scratch_path(), "scratch data");
    EXPECT_EQ(count_directory_entries(), 2);
  }
  EXPECT_EQ(count_directory_entries(), 0);
}

TEST(rejects_destination_that_aliases_an_input) {
  test::write_file("input.mp4", "source");
  fs::create_symlink("input.mp4", "symlink.mp4");
  fs::create_hard_link("input.mp4", "hardlink.mp4");
  for (const char* destination_path : {"input.mp4", "./input.mp4", "symlink.mp4", "hardlink.mp4"}) {
    EXPECT_ERROR(AtomicFile(destination_path, {"input.mp4"}),
                 "would overwrite the input file input.mp4");
  }
}

TEST(unwritable_destination_error_includes_path) {
  EXPECT_ERROR(AtomicFile("missing/output.mp4", {}),
               "missing/output.mp4: cannot be written: No such file");
  EXPECT_ERROR(AtomicFile(".", {}), "not a regular file");
}

}  // namespace
}  // namespace medit
