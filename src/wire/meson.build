wire_lib = static_library('wire',
  'lanes-anchor.c',
  'lanes-bell.c',
  'lanes-channel.c',
  'lanes-flow.c',
  'lanes-frame.c',
  'lanes-message.c',
  'lanes-tether.c',
  'lanes-wire.c',
  dependencies: base_dep,
)

wire_dep = declare_dependency(link_with: wire_lib, include_directories: '.', dependencies: base_dep)
