components += static_library('medit-train',
  'distillation.cpp',
  'edit_filter.cpp',
  'export.cpp',
  'message_generation.cpp',
  'trainers.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
