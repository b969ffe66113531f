#include <filesystem>

#include "fuzz/targets.h"
#include "support/check.h"

namespace medit {
namespace {

TEST(every_target_survives_its_seed_and_regression_inputs) {
  for (const fuzz::Target& target : fuzz::get_targets()) {
    int input_count = 0;
    for (const auto& input_entry : std::filesystem::directory_iterator{
             std::filesystem::path{MEDIT_TESTS} / "fuzz/inputs" / target.name}) {
      target.run_input(test::read_file(input_entry.path()));
      ++input_count;
    }
    EXPECT(input_count > 0);
  }
}

}  // namespace
}  // namespace medit
