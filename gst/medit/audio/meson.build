components += static_library('medit-audio',
  'audio_encoder.cpp',
  'audio_renderer.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
