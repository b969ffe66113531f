components += static_library('medit-batch',
  'batch_plan.cpp',
  'batch_run.cpp',
  'manifest.cpp',
  'output_names.cpp',
  'video_directory.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
