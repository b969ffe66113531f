components += static_library('medit-mux',
  'moov_patcher.cpp',
  'muxer.cpp',
  'toc.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
