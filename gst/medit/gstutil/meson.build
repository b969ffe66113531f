components += static_library('medit-gstutil',
  'debug_categories.cpp',
  'elements.cpp',
  'error_message.cpp',
  'ordered_pool.cpp',
  'sync_pipeline.cpp',
  'video_frame_copier.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
