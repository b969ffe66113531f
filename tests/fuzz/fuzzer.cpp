// The libFuzzer entry point. It runs the target that MEDIT_FUZZ_TARGET names. See tools/fuzz.

#include <gst/gst.h>

#include <algorithm>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* input_data, std::size_t input_size) {
  static const auto run_target = [] {
    gst_init(nullptr, nullptr);
    // Aborts on a critical message, because libFuzzer does not save the input on the signal that
    // GLib raises for a fatal message.
    g_log_set_default_handler(
        [](const gchar* domain, GLogLevelFlags level, const gchar* message, gpointer) {
          g_log_default_handler(domain, level, message, nullptr);
          if ((level & G_LOG_LEVEL_CRITICAL) != 0) std::abort();
        },
        nullptr);
    const std::string_view target_name = g_getenv("MEDIT_FUZZ_TARGET");
    return std::ranges::find(medit::fuzz::get_targets(), target_name, &medit::fuzz::Target::name)
        ->run_input;
  }();
  run_target({input_data, input_size});
  return 0;
}
