#pragma once

#include <gst/gst.h>

namespace medit {

/// Holds the lock of a GstObject until the end of the scope.
class ObjectLock {
 public:
  explicit ObjectLock(gpointer object) : object_{object} { GST_OBJECT_LOCK(object_); }
  ObjectLock(const ObjectLock&) = delete;
  ObjectLock& operator=(const ObjectLock&) = delete;
  ~ObjectLock() { GST_OBJECT_UNLOCK(object_); }

 private:
  gpointer object_;
};

/// Returns a copy of `field`, which the lock of `object` guards.
template <typename Field>
[[nodiscard]] Field copy_field_under_lock(gpointer object, const Field& field) {
  const ObjectLock lock{object};
  return field;
}

}  // namespace medit
