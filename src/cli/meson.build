cli_sources = files(
  'lanes-command-approvals.c',
  'lanes-command-budget.c',
  'lanes-command-daemon.c',
  'lanes-command-demo.c',
  'lanes-command-forks.c',
  'lanes-command-hosts.c',
  'lanes-command-history.c',
  'lanes-command-images.c',
  'lanes-command-files.c',
  'lanes-command-lanes.c',
  'lanes-command-list.c',
  'lanes-command-log.c',
  'lanes-command-run.c',
  'lanes-command-policy.c',
  'lanes-command-secret.c',
  'lanes-command-tools.c',
  'lanes-commands.c',
  'lanes-completion.c',
  'lanes-fields.c',
  'lanes-follow-run.c',
  'lanes-invocation.c',
  'lanes-output.c',
  'lanes-review-output.c',
  'lanes-terminal.c',
)
cli_deps = [client_dep, export_dep, tasks_dep]

cli_dep = declare_dependency(
  link_with: static_library('lanes-cli', cli_sources, dependencies: cli_deps),
  include_directories: '.',
  dependencies: cli_deps,
)

lanes = executable('lanes', 'main.c', dependencies: cli_dep, install: true)

custom_target('manual',
  input: manual_source,
  output: 'lanes.1',
  command: [make_manual, lanes, '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
