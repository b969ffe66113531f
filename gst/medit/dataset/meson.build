components += static_library('medit-dataset',
  'dataset.cpp',
  'rate_inference.cpp',
  'rate_overrides.cpp',
  'row_filter.cpp',
  'video_finder.cpp',
  dependencies: glib_dep,
  kwargs: component_options)
