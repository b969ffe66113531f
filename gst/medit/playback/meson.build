components += static_library('medit-playback',
  'live_edit.cpp',
  'playback.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
