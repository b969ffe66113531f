#pragma once

#include <format>
#include <functional>
#include <ranges>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "medit/util/error.h"
#include "medit/util/time.h"

/// A C++ wrapper for the Check framework. Each test runs in its own process and working directory.
namespace medit::test {

/// Adds the test `body` to the suite. Returns true, so that it can initialise a static variable.
bool register_test(const char* test_name, std::source_location location, void (*body)()) noexcept;
/// Ends the current test with a failure that reports `location` and `reason`.
[[noreturn]] void fail_test(std::source_location location, const std::string& reason);
/// Ends the current test, reporting that the expression `condition_text` is false.
[[noreturn]] void fail_expectation(std::source_location location, std::string_view condition_text);

template <typename Actual, typename Expected>
void expect_equal(std::source_location location, const Actual& actual, const Expected& expected) {
  bool is_equal = false;
  if constexpr (std::is_integral_v<Actual> && std::is_integral_v<Expected>) {
    is_equal = std::cmp_equal(+actual, +expected);
  } else {
    is_equal = actual == expected;
  }
  if (!is_equal) fail_test(location, std::format("got {}, expected {}", actual, expected));
}

void expect_contains(std::source_location location, std::string_view text,
                     std::string_view expected_substring);
void expect_error_message(std::source_location location, const std::function<void()>& body,
                          std::string_view expected_substring);
void expect_error_code(std::source_location location, const std::function<void()>& body,
                       ErrorCode expected_code);

/// Returns the message of the medit::Error that `body` throws, or "no error".
[[nodiscard]] std::string get_error_message(const std::function<void()>& body);

/// Returns whether the element `factory_name` is installed. If it is not, it prints that the tests
/// which need it are skipped, because Check has no skipped status.
[[nodiscard]] bool is_element_installed(const std::string& factory_name);

[[nodiscard]] inline std::string join_strings(const std::vector<std::string>& strings,
                                              std::string_view separator) {
  return strings | std::views::join_with(separator) | std::ranges::to<std::string>();
}

/// Writes `content` to the file at `path`, and returns `path`.
std::string write_file(const std::string& path, std::string_view content);
[[nodiscard]] std::string read_file(const std::string& path);

}  // namespace medit::test

template <>
struct std::formatter<medit::TimeRange> : formatter<std::string> {
  auto format(const medit::TimeRange& range, auto& context) const {
    return formatter<std::string>::format(std::format("[{}, {})", range.start, range.end), context);
  }
};

#define TEST(name)                                                       \
  void name();                                                           \
  [[maybe_unused]] const bool name##_is_registered =                     \
      test::register_test(#name, std::source_location::current(), name); \
  void name()

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : test::fail_expectation(std::source_location::current(), #__VA_ARGS__))
#define EXPECT_EQ(...) test::expect_equal(std::source_location::current(), __VA_ARGS__)
/// Expects that the first argument contains the second as a substring.
#define EXPECT_CONTAINS(...) test::expect_contains(std::source_location::current(), __VA_ARGS__)
/// Expects that `expression` throws a medit::Error whose message contains `expected_substring`.
#define EXPECT_ERROR(expression, expected_substring) \
  test::expect_error_message(                        \
      std::source_location::current(), [&] { static_cast<void>(expression); }, expected_substring)
/// Expects that `expression` throws a medit::Error with `code`, such as ErrorCode::invalid_data.
#define EXPECT_ERROR_CODE(expression, code) \
  test::expect_error_code(                  \
      std::source_location::current(), [&] { static_cast<void>(expression); }, code)
