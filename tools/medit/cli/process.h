#pragma once

#include <stop_token>

namespace medit {

/// Initializes GStreamer and registers the medit plugin. Only the subcommands that need it call it,
/// because loading the registry takes longer than some subcommands run.
void init_gstreamer();

/// Installs handlers so that the first SIGINT, SIGTERM or SIGHUP triggers the returned token. A
/// second signal terminates the process.
[[nodiscard]] std::stop_token get_interrupt_token();

}  // namespace medit
