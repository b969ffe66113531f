# The command links its plugin, so the loader finds it beside the command under any prefix.
prefix_from_command = '$ORIGIN' / import('fs').relative_to(get_option('prefix'), get_option('prefix') / get_option('bindir'))
library_directories = []
foreach prefix : [prefix_from_command, get_option('prefix')]  # $ORIGIN requires /proc, which a chroot can lack.
  library_directories += [prefix / plugin_install_dir, prefix / private_library_dir]
endforeach

medit_command = executable('medit',
  'cli/arguments.cpp',
  'cli/common_options.cpp',
  'cli/console.cpp',
  'cli/evaluation_input.cpp',
  'cli/man_page.cpp',
  'cli/process.cpp',
  'cli/render_report.cpp',
  'cli/request_command.cpp',
  'commands/batch.cpp',
  'commands/convert.cpp',
  'commands/distill.cpp',
  'commands/export.cpp',
  'commands/judge.cpp',
  'commands/label.cpp',
  'commands/predict.cpp',
  'commands/render.cpp',
  'commands/report.cpp',
  'commands/reward.cpp',
  'commands/sample.cpp',
  'commands/score.cpp',
  'commands/stats.cpp',
  'commands/study.cpp',
  'main.cpp',
  dependencies: [mllm_dep, dependency('CLI11', include_type: 'system')],
  link_with: medit_plugin,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_rpath: ':'.join(library_directories))

install_data('completion.bash', rename: 'medit', install_dir: get_option('datadir') / 'bash-completion/completions')
if meson.can_run_host_binaries()
  custom_target('man-page',
    command: [medit_command, '--man-page'],
    output: 'medit.1',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1')
endif
