components += static_library('medit-sampling',
  'color_conversion.cpp',
  'frame_cache.cpp',
  'frame_directory_writer.cpp',
  'frame_preprocessor.cpp',
  'sample_reader.cpp',
  'sampler.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
