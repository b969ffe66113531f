#include "support/check.h"

#include <gst/check/gstcheck.h>

#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>
#include <vector>

#include "medit/gstutil/gst_ref.h"

namespace medit::test {
namespace {

namespace fs = std::filesystem;

struct RegisteredTest {
  const char* name;
  std::source_location location;
  void (*body)();
};

std::vector<RegisteredTest>& get_registered_tests() {
  static std::vector<RegisteredTest> tests;
  return tests;
}

void run_test(int test_index) {
  const RegisteredTest& test = get_registered_tests().at(test_index);
  tcase_fn_start(test.name, test.location.file_name(), static_cast<int>(test.location.line()));
  fs::create_directory(test.name);
  fs::current_path(test.name);
  try {
    test.body();
  } catch (const std::exception& error) {
    fail_test(test.location, std::format("uncaught exception: {}", error.what()));
  }
  gst_task_cleanup_all();
}

}  // namespace

bool register_test(const char* test_name, std::source_location location, void (*body)()) noexcept {
  get_registered_tests().push_back({test_name, location, body});
  return true;
}

void fail_test(std::source_location location, const std::string& reason) {
  constexpr int kMaxMessageLength = 2000;  // Check rejects longer messages.
  _ck_assert_failed(location.file_name(), static_cast<int>(location.line()), "Failed", "%.*s",
                    kMaxMessageLength, reason.c_str(), nullptr);
}

void fail_expectation(std::source_location location, std::string_view condition_text) {
  fail_test(location, std::format("condition is false: {}", condition_text));
}

void expect_contains(std::source_location location, std::string_view text,
                     std::string_view expected_substring) {
  if (text.contains(expected_substring)) return;
  fail_test(location, std::format("<{}> does not contain <{}>", text, expected_substring));
}

void expect_error_message(std::source_location location, const std::function<void()>& body,
                          std::string_view expected_substring) {
  try {
    body();
  } catch (const Error& error) {
    expect_contains(location, error.what(), expected_substring);
    return;
  }
  fail_test(location,
            std::format("got no error, expected one that contains <{}>", expected_substring));
}

void expect_error_code(std::source_location location, const std::function<void()>& body,
                       ErrorCode expected_code) {
  try {
    body();
  } catch (const Error& error) {
    if (error.code == expected_code) return;
    fail_test(location, std::format("got ErrorCode {} with the message <{}>, expected ErrorCode {}",
                                    std::to_underlying(error.code), error.what(),
                                    std::to_underlying(expected_code)));
  }
  fail_test(location,
            std::format("got no error, expected ErrorCode {}", std::to_underlying(expected_code)));
}

std::string get_error_message(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

bool is_element_installed(const std::string& factory_name) {
  if (GstRef<GstElementFactory>{gst_element_factory_find(factory_name.c_str())}) return true;
  g_print("SKIPPED: tests that need the element %s, which is not installed\n",
          factory_name.c_str());
  return false;
}

std::string write_file(const std::string& path, std::string_view content) {
  std::ofstream{path, std::ios::binary} << content;
  return path;
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream{path, std::ios::binary}.rdbuf();
  return content.str();
}

}  // namespace medit::test

int main(int argc, char** argv) {
  gst_check_init(&argc, &argv);
  const std::string temporary_directory =
      medit::take_string(g_dir_make_tmp("medit-test-XXXXXX", nullptr));
  if (chdir(temporary_directory.c_str()) != 0) return EXIT_FAILURE;

  Suite* suite = suite_create(g_get_prgname());
  TCase* test_case = tcase_create("all");
  suite_add_tcase(suite, test_case);
  int test_index = 0;
  for (const auto& test : medit::test::get_registered_tests()) {
    _tcase_add_test(test_case, medit::test::run_test, test.name, 0, 0, test_index, test_index + 1);
    ++test_index;
  }
  const int failure_count = gst_check_run_suite(suite, g_get_prgname(), __FILE__);
  std::error_code ignored_error;
  std::filesystem::remove_all(temporary_directory, ignored_error);
  return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
