# A static library for each component, which sees only the headers of the packages that it may use.
medit_include = include_directories('..')
component_options = {'include_directories': medit_include, 'pic': true,
  'cpp_args': ['-fno-semantic-interposition', '-ffunction-sections', '-fdata-sections'],
  'gnu_symbol_visibility': 'default',
  'implicit_include_directories': false}  # Or util/time.h would shadow <time.h>.
components = []

foreach component : ['util', 'timeline', 'dataset', 'response', 'eval/reward']
  subdir(component)
endforeach
if not gstreamer.found()
  subdir_done()
endif

foreach component : ['eval', 'plan', 'mllm', 'gstutil', 'codec', 'demux', 'decode', 'session', 'mux', 'splice',
  'audio', 'subtitles', 'playback', 'sampling', 'element', 'render', 'batch', 'tasks', 'train']
  subdir(component)
endforeach

# Private: its ABI changes with every release, so it has no headers and is outside the loader's search path.
exported_symbols = meson.current_source_dir() / 'symbols.map'
medit_lib = shared_library('medit',
  link_whole: components,
  link_args: ['-Wl,--version-script=' + exported_symbols, '-Wl,-Bsymbolic-functions'],
  link_depends: exported_symbols,
  install: true,
  install_dir: private_library_dir)

medit_dep = declare_dependency(include_directories: medit_include, link_with: medit_lib, dependencies: gst_deps)
mllm_dep = declare_dependency(link_with: curl_backend_lib, dependencies: medit_dep)
