#include "medit/mux/muxer.h"

#include <gst/base/gstaggregator.h>

#include <vector>

#include "medit/util/log.h"
#include "medit/util/time.h"

namespace medit {
namespace {

constexpr Time kMuxerLatency = 5s;

/// Returns the source pad that is internally linked to `sink_pad`, or null if there is none (a sink
/// element) or more than one (a tee).
GstRef<GstPad> find_internally_linked_pad(GstPad* sink_pad) {
  GstIterator* link_iterator = gst_pad_iterate_internal_links(sink_pad);
  if (!link_iterator) return {};
  std::vector<GstRef<GstPad>> linked_pads;
  gst_iterator_foreach(
      link_iterator,
      [](const GValue* pad_value, gpointer user_data) {
        static_cast<decltype(linked_pads)*>(user_data)->emplace_back(
            GST_PAD(g_value_dup_object(pad_value)));
      },
      &linked_pads);
  gst_iterator_free(link_iterator);
  return linked_pads.size() == 1 ? linked_pads[0] : GstRef<GstPad>{};
}

}  // namespace

MuxerPads find_downstream_muxer(GstPad* src_pad) {
  for (auto pad = GstRef<GstPad>::ref(src_pad); pad;) {
    const GstRef<GstPad> sink_pad{gst_pad_get_peer(pad.get())};
    if (!sink_pad) break;
    pad = find_internally_linked_pad(sink_pad.get());
    if (pad && GST_IS_AGGREGATOR_PAD(sink_pad.get())) return {sink_pad, pad};
  }
  return {};
}

void enable_muxer_queueing(GstPad* src_pad) {
  const GstRef<GstPad> sink_pad = find_downstream_muxer(src_pad).sink_pad;
  const Element muxer{sink_pad ? gst_pad_get_parent_element(sink_pad.get()) : nullptr};
  if (!muxer) return;
  guint64 current_latency_ns = 0;
  g_object_get(muxer.get(), "latency", &current_latency_ns, nullptr);
  if (current_latency_ns == 0)
    g_object_set(muxer.get(), "latency", guint64{kMuxerLatency.count()}, nullptr);
  MEDIT_DEBUG(mux, "{}: {} latency={} ns", GST_ELEMENT_NAME(muxer.get()),
              current_latency_ns == 0 ? "set" : "kept",
              current_latency_ns == 0 ? guint64{kMuxerLatency.count()} : current_latency_ns);
}

}  // namespace medit
