#include "cli/process.h"

#include <gst/gst.h>
#include <semaphore.h>

#include <csignal>
#include <mutex>
#include <thread>

extern "C" {
GST_PLUGIN_STATIC_DECLARE(medit);
}

namespace medit {
namespace {

sem_t interrupt_semaphore;  // sem_post() is async-signal-safe.

std::stop_token install_signal_handlers() {
  sem_init(&interrupt_semaphore, 0, 0);
  struct sigaction action{};
  action.sa_handler = [](int) { sem_post(&interrupt_semaphore); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction previous_action{};
    sigaction(signal_number, nullptr, &previous_action);
    // Under nohup, SIGHUP must stay ignored.
    if (signal_number != SIGHUP || previous_action.sa_handler != SIG_IGN)
      sigaction(signal_number, &action, nullptr);
  }
  const std::stop_source stop_source;
  std::thread{[stop_source] {
    while (sem_wait(&interrupt_semaphore) != 0) continue;
    stop_source.request_stop();
  }}.detach();
  return stop_source.get_token();
}

}  // namespace

void init_gstreamer() {
  static std::once_flag initialization_flag;
  std::call_once(initialization_flag, [] {
    gst_init(nullptr, nullptr);
    GST_PLUGIN_STATIC_REGISTER(medit);
  });
}

std::stop_token get_interrupt_token() {
  static const std::stop_token stop_token = install_signal_handlers();
  return stop_token;
}

}  // namespace medit
