gnutls_dep = dependency('gnutls', version: '>= 3.7')

gate_deps = [
  base_dep,
  history_dep,
  gnutls_dep,
  dependency('libidn2'),
  dependency('libpsl'),
  dependency('libsecret-1'),
]

gate_resources = gnome.compile_resources('lanes-gate-resources', 'lanes-gate.gresource.xml',
  source_dir: meson.project_source_root() / 'data',
  c_name: 'lanes_gate',
)

gate_lib = static_library('lanes-gate',
  'lanes-approval.c',
  'lanes-cdp-filter.c',
    'lanes-classify.c',
  'lanes-decision.c',
  'lanes-destination.c',
  'lanes-document.c',
  'lanes-downloads.c',
  'lanes-form.c',
  'lanes-gate-fork.c',
  'lanes-gate-questions.c',
  'lanes-gate-record.c',
  'lanes-gate-requests.c',
  'lanes-gate-store.c',
  'lanes-gate.c',
  'lanes-grants.c',
  'lanes-keyring.c',
  'lanes-pairs.c',
  'lanes-policy-file.c',
  'lanes-policy-format.c',
  'lanes-policy.c',
  'lanes-request.c',
  'lanes-secrets.c',
  'lanes-site.c',
  'lanes-url.c',
  'lanes-words.c',
  gate_resources,
  dependencies: gate_deps,
)

gate_dep = declare_dependency(
  link_with: gate_lib,
  include_directories: '.',
  dependencies: gate_deps,
)
