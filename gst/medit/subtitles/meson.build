components += static_library('medit-subtitles',
  'subtitle_renderer.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
