components += static_library('medit-session',
  'edit_context.cpp',
  'edit_session.cpp',
  'media_file_set.cpp',
  'render_cache.cpp',
  'tag_filter.cpp',
  'track_selection.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
