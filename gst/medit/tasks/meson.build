components += static_library('medit-tasks',
  'frame_loader.cpp',
  'judge.cpp',
  'label.cpp',
  'predict.cpp',
  'request_job.cpp',
  'stream_predictor.cpp',
  dependencies: gst_deps,
  kwargs: component_options)
