#pragma once

#include <gst/gst.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace medit {

template <typename T, typename... Types>
concept SameAsAny = (std::same_as<T, Types> || ...);

template <typename T>
concept MiniObjectType = SameAsAny<T, GstBuffer, GstBufferList, GstCaps, GstEvent, GstMessage,
                                   GstQuery, GstSample, GstTagList, GstToc>;

template <typename T>
concept ObjectType = SameAsAny<T, GstBufferPool, GstBus, GstElement, GstElementFactory, GstPad,
                               GstPadTemplate, GstStream, GstStreamCollection>;

/// A reference-counting smart pointer to a GStreamer object. Use get() for a (transfer none)
/// parameter and release() for a (transfer full) parameter.
template <typename T>
  requires MiniObjectType<T> || ObjectType<T>
class GstRef {
 public:
  GstRef() = default;
  /// Takes ownership of the caller's reference to `pointer`.
  explicit GstRef(T* pointer) : pointer_{pointer} {}
  GstRef(const GstRef& other) : pointer_{add_reference(other.pointer_)} {}
  GstRef(GstRef&& other) noexcept : pointer_{other.release()} {}
  GstRef& operator=(GstRef other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~GstRef() {
    if (!pointer_) return;
    if constexpr (MiniObjectType<T>) {
      gst_mini_object_unref(GST_MINI_OBJECT_CAST(pointer_));
    } else {
      gst_object_unref(pointer_);
    }
  }

  /// Adds a reference to `pointer`, or sinks its floating reference. `pointer` may be null.
  [[nodiscard]] static GstRef ref(T* pointer) { return GstRef{add_reference(pointer)}; }

  [[nodiscard]] T* get() const { return pointer_; }
  [[nodiscard]] T* release() { return std::exchange(pointer_, nullptr); }
  T* operator->() const { return pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }

  /// Returns the object, after replacing it with a copy if its reference count exceeds 1.
  T* make_writable()
    requires MiniObjectType<T>
  {
    pointer_ = reinterpret_cast<T*>(gst_mini_object_make_writable(GST_MINI_OBJECT_CAST(pointer_)));
    return pointer_;
  }

 private:
  static T* add_reference(T* pointer) {
    if (!pointer) return nullptr;
    if constexpr (MiniObjectType<T>) {
      gst_mini_object_ref(GST_MINI_OBJECT_CAST(pointer));
    } else {
      gst_object_ref_sink(pointer);
    }
    return pointer;
  }

  T* pointer_ = nullptr;
};

using Buffer = GstRef<GstBuffer>;
using Caps = GstRef<GstCaps>;
using Element = GstRef<GstElement>;

/// A buffer with the caps that describe it.
struct Sample {
  Caps caps;
  Buffer buffer;
};

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Maps a buffer for reading until destruction. It does not own the buffer, which must outlive it.
class MappedBuffer {
 public:
  explicit MappedBuffer(GstBuffer* buffer) : buffer_{buffer} {
    if (!gst_buffer_map(buffer_, &map_info_, GST_MAP_READ)) throw std::bad_alloc{};
  }
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer() { gst_buffer_unmap(buffer_, &map_info_); }

  [[nodiscard]] ByteView get_bytes() const { return {map_info_.data, map_info_.size}; }

 private:
  GstBuffer* buffer_;
  GstMapInfo map_info_{};
};

/// Returns a new buffer that contains a copy of `bytes`.
[[nodiscard]] inline Buffer make_buffer(ByteView bytes) {
  return Buffer{gst_buffer_new_memdup(bytes.data(), bytes.size())};
}

/// Returns a copy of `glib_string`, or an empty string if it is null, and frees it with g_free().
[[nodiscard]] inline std::string take_string(gchar* glib_string) {
  const std::unique_ptr<gchar, decltype(&g_free)> owned_string{glib_string, g_free};
  return owned_string ? owned_string.get() : "";
}

}  // namespace medit
