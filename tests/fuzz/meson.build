fuzz_deps = [test_dep, doors_dep, agents_dep, images_dep, link_dep, proxy_dep, screen_dep, tasks_dep, tree_dep, wire_dep]

fuzz_targets = static_library('fuzz-targets',
  'fuzz-agents.c', 'fuzz-files.c', 'fuzz-gate.c', 'fuzz-wire.c', 'targets.c',
  c_args: '-DSEEDS_FOLDER="@0@"'.format(meson.current_source_dir() / 'seeds'),
  include_directories: include_directories('../../src'),
  dependencies: fuzz_deps,
)

fuzz_entry = static_library('fuzz-entry', 'libfuzzer.c', dependencies: test_dep)

test('seeds', executable('test-fuzz', 'test-fuzz.c', link_with: fuzz_targets, dependencies: fuzz_deps),
  suite: 'fuzz',
  protocol: 'tap',
  timeout: 240,
)

if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzzer',
    link_whole: fuzz_entry,
    link_with: fuzz_targets,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_deps,
  )
endif
