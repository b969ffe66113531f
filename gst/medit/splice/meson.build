components += static_library('medit-splice',
  'boundary_encoder.cpp',
  'encoder_override.cpp',
  'plan_summary.cpp',
  'splice.cpp',
  'splice_config.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
