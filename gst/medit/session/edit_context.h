#pragma once

#include <memory>

#include "medit/session/render_cache.h"
#include "medit/timeline/cut_list.h"

namespace medit {

/// Holds the typed values that the library passes to its own elements, in a GstContext.
struct EditContext {
  /// A non-null `cut_list` replaces the cut list that the element's properties specify.
  std::shared_ptr<const CutList> cut_list;
  /// If `render_cache` is null, the session creates a private cache.
  std::shared_ptr<RenderCache> render_cache;
};

void set_edit_context(GstElement* element, EditContext edit_context);
/// Returns the EditContext of `element`. Its members are null if none is set.
[[nodiscard]] EditContext get_edit_context(GstElement* element);

}  // namespace medit
