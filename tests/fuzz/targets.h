#pragma once

#include <format>
#include <functional>
#include <span>
#include <stdexcept>
#include <string_view>

#include "medit/util/error.h"

/// The fuzz targets, each of which passes arbitrary bytes to a parser. The parser may reject them
/// with an Error; any other exception is a bug, and aborts the fuzzer.
namespace medit::fuzz {

struct Target {
  const char* name;  ///< The name of the target and of its corpus directory in inputs/.
  void (*run_input)(std::string_view input);
};

[[nodiscard]] std::span<const Target> get_targets();

void fuzz_bitstream(std::string_view input);
void fuzz_mp4_boxes(std::string_view input);

/// Runs `operation`, and returns false if it throws an Error.
inline bool try_operation(const std::function<void()>& operation) {
  try {
    operation();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Throws std::logic_error with `description` if `condition` is false.
inline void assert_invariant(bool condition, const char* description) {
  if (!condition) throw std::logic_error{std::format("invariant violated: {}", description)};
}

}  // namespace medit::fuzz
