// GLib's mutexes and GStreamer's reference counts are not instrumented, so ThreadSanitizer would
// report the accesses that they synchronise as data races. These wrappers interpose the library
// functions and annotate their happens-before relations.

#ifdef __SANITIZE_THREAD__

#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL_FUNCTION(name)                                                                    \
  [] {                                                                                         \
    static const auto function = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return function;                                                                           \
  }()

extern "C" {

void(g_mutex_lock)(GMutex* mutex) {
  REAL_FUNCTION(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

void(g_mutex_unlock)(GMutex* mutex) {
  __tsan_release(mutex);
  REAL_FUNCTION(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond* condition, GMutex* mutex) {
  __tsan_release(mutex);
  REAL_FUNCTION(g_cond_wait)(condition, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* condition, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean is_signaled = REAL_FUNCTION(g_cond_wait_until)(condition, mutex, end_time);
  __tsan_acquire(mutex);
  return is_signaled;
}

void gst_mini_object_unref(GstMiniObject* object) {
  __tsan_release(object);
  REAL_FUNCTION(gst_mini_object_unref)(object);
}

GstMiniObject* gst_mini_object_make_writable(GstMiniObject* object) {
  GstMiniObject* writable_object = REAL_FUNCTION(gst_mini_object_make_writable)(object);
  __tsan_acquire(writable_object);
  return writable_object;
}

}  // extern "C"

#endif
