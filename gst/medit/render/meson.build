components += static_library('medit-render',
  'output_format.cpp',
  'output_layout.cpp',
  'render.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
