test_support = static_library('test-support',
  'support/check.cpp',
  'support/test_media.cpp',
  'support/model_server.cpp',
  'support/pipeline.cpp',
  build_by_default: false,
  dependencies: [medit_dep, check_dep, glib_dep])

fuzz_targets = static_library('fuzz-targets', 'fuzz/media_targets.cpp', 'fuzz/targets.cpp',
  build_by_default: false,
  dependencies: mllm_dep)
executable('fuzzer', 'fuzz/fuzzer.cpp',
  link_with: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  build_by_default: get_option('fuzz'),
  dependencies: mllm_dep)

test_env = {
  'GST_PLUGIN_PATH': ':'.join(plugin_build_dirs),
  'GST_REGISTRY': meson.project_build_root() / 'registry.bin',
  'GST_TRACERS': 'leaks',  # An object that is alive at exit raises a warning, which fails the test.
  'CK_DEFAULT_TIMEOUT': '60',
  'G_DEBUG': 'fatal-warnings',
}

suites = {
  'audio': ['gst/audio', ['audio_renderer']],
  'codec': ['gst/codec', ['bits', 'codec', 'h264', 'nal']],
  'dataset': ['gst/dataset', ['dataset', 'rate_inference', 'row_filter']],
  'demux': ['gst/demux', ['decode_error_monitor', 'media_file']],
  'eval': ['gst/eval', ['overlap', 'reward', 'statistics']],
  'gstutil': ['gst/gstutil', ['ordered_pool']],
  'mllm': ['gst/mllm', ['endpoint', 'event_stream', 'prompt', 'provider']],
  'plan': ['gst/plan', ['cues', 'sample_plan', 'splice_plan']],
  'response': ['gst/response', ['response_parser', 'short_responses']],
  'session': ['gst/session', ['render_cache']],
  'timeline': ['gst/timeline', ['adapters', 'cut_list', 'time_spec', 'timeline']],
  'train': ['gst/train', ['edit_filter', 'message_generation']],
  'util': ['gst/util', ['atomic_file', 'file_lock', 'json', 'strings', 'time']],
  'fuzz': ['fuzz', ['inputs']],
  'plugins': ['plugins', ['meditmllm', 'meditsamplesrc', 'meditsplice', 'meditsrc', 'meditsrcbin', 'reference',
    'scenarios']],
  'stress': ['plugins', ['stress']],
}
foreach suite, contents : suites
  sources = ['support/thread_annotations.cpp']
  foreach subject : contents[1]
    sources += contents[0] / subject + '_test.cpp'
  endforeach
  program = executable(suite + '-test', sources,
    link_with: [test_support, fuzz_targets],
    cpp_args: '-DMEDIT_TESTS="@0@"'.format(meson.current_source_dir()),
    dependencies: [mllm_dep, check_dep, glib_dep],
    build_by_default: false,
    override_options: ['optimization=0', 'unity=off'])  # Builds in a third of the time.
  test(suite, program, env: test_env, depends: [medit_plugin, mllm_plugin], timeout: 600)
endforeach
