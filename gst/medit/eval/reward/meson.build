components += static_library('medit-reward-core', 'overlap.cpp', 'reward.cpp',
  kwargs: component_options)

api_version = '1'
version_script = meson.current_source_dir() / 'symbols.map'

reward_api = shared_library('medit-reward',
  'medit-reward.cpp',
  include_directories: medit_include,
  link_with: components,
  # Hides the libstdc++ template instantiations, which a training process also defines.
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: api_version + '.0.0',
  install: true)

install_headers('medit-reward.h', subdir: 'medit-reward-' + api_version)
import('pkgconfig').generate(
  name: 'medit-reward-' + api_version,
  description: 'Reward function for message-driven video editing',
  subdirs: 'medit-reward-' + api_version,
  # Passes linker flags instead of the target, which would list its private dependencies.
  libraries: ['-L${libdir}', '-lmedit-reward'])
