components += static_library('medit-plan',
  'cues.cpp',
  'decode_groups.cpp',
  'packet_info.cpp',
  'sample_plan.cpp',
  'splice_plan.cpp',
  dependencies: glib_dep,
  kwargs: component_options)
