medit_plugin = shared_library('gstmedit',
  'gstmediteditsrc.cpp',
  'gstmeditsamplesrc.cpp',
  'gstmeditsplice.cpp',
  'gstmeditsrc.cpp',
  'gstmeditsrcbin.cpp',
  'medit_uri.cpp',
  'plugin.cpp',
  dependencies: medit_dep,
  kwargs: plugin_options)

plugin_build_dirs = [meson.current_build_dir()]
