project('gst-medit', 'c', 'cpp',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.13',
  # Each translation unit that calls std::format takes 5 s to optimize, so a component is one unit.
  default_options: ['cpp_std=c++23,c++17', 'buildtype=release', 'warning_level=2', 'unity=on', 'unity_size=100'])

# The c++17 fallback above lets an old compiler get as far as this message.
compiler = meson.get_compiler('cpp')
if not compiler.compiles('#include <version>\nstatic_assert(_GLIBCXX_RELEASE >= 16);', name: 'libstdc++ 16')
  error('gst-medit requires GCC 16 or later, but the C++ compiler is @0@ @1@. Set CXX to a newer g++.'.format(
    compiler.get_id(), compiler.version()))
endif

# The system's libstdc++ can be older than the compiler's, and another plugin can have loaded it already.
# So each binary has a hidden static copy. The sanitizers need the shared one, whose allocator they replace.
if get_option('b_sanitize') == 'none'
  # libgcc.a supplies the float16 conversions that an older libgcc_s lacks; the unwinder stays shared.
  add_project_link_arguments('-static-libstdc++', '-Wl,-l:libstdc++.a,-lgcc',
    '-Wl,--exclude-libs,libstdc++.a', '-Wl,--gc-sections',
    get_option('debug') ? [] : '-Wl,--strip-debug', language: 'cpp')
endif

glib_dep = dependency('gio-2.0', include_type: 'system')
json_dep = [glib_dep, dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')]
gstreamer = dependency('gstreamer-1.0', version: '>= 1.22', required: get_option('gstreamer'), include_type: 'system')
if gstreamer.found()
  boost_dep = dependency('boost', include_type: 'system')
  curl_dep = dependency('libcurl', version: '>= 7.85', include_type: 'system')
  gst_deps = [gstreamer, dependency('threads')]
  foreach module : ['-base', '-video', '-audio', '-pbutils', '-tag', '-codecparsers', '-mpegts']
    gst_deps += dependency('gstreamer@0@-1.0'.format(module), include_type: 'system')
  endforeach
endif

add_project_arguments(
  '-DGST_USE_UNSTABLE_API',  # The codec parsers and MPEG-TS tables.
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DMEDIT_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wno-missing-field-initializers',  # Designated initialisers leave the rest at their defaults.
  language: 'cpp')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-D_GLIBCXX_ASSERTIONS', '-gline-tables-only', language: 'cpp')
endif

plugin_install_dir = get_option('libdir') / 'gstreamer-1.0'
private_library_dir = get_option('libdir') / 'gst-medit'

subdir('gst/medit')
if not gstreamer.found()
  subdir_done()
endif

plugin_symbols = meson.project_source_root() / 'plugins/symbols.map'
plugin_options = {'link_args': '-Wl,--version-script=' + plugin_symbols, 'link_depends': plugin_symbols,
  'gnu_symbol_visibility': 'hidden', 'install': true, 'install_dir': plugin_install_dir,
  # $ORIGIN is the directory of the symbolic link, if tools/install has linked the plugin elsewhere.
  'install_rpath': '$ORIGIN/../gst-medit:' + (get_option('prefix') / private_library_dir),
  'override_options': ['unity=off']}  # The elements use the same names for their GObject functions.
subdir('plugins/medit')
subdir('plugins/meditmllm')
subdir('tools/medit')

uninstalled = environment()
uninstalled.prepend('GST_PLUGIN_PATH', plugin_build_dirs)
uninstalled.prepend('PYTHONPATH', meson.project_source_root() / 'tools/training')
uninstalled.set('GST_REGISTRY', meson.project_build_root() / 'registry.bin')
meson.add_devenv(uninstalled)

check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'), include_type: 'system')
if check_dep.found()
  subdir('tests')
endif
