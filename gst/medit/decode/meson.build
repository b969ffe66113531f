components += static_library('medit-decode',
  'frame_decoder.cpp',
  'video_converter.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
