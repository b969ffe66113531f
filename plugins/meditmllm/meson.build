mllm_plugin = shared_library('gstmeditmllm',
  'gstmeditlivesrc.cpp',
  'gstmeditmllmsink.cpp',
  'live_generator.cpp',
  'plugin.cpp',
  'prediction_reporter.cpp',
  'sink_state.cpp',
  dependencies: mllm_dep,
  kwargs: plugin_options)

plugin_build_dirs += meson.current_build_dir()
