doors_deps = [tools_dep, demo_dep, bus_dep, images_dep, dependency('libsoup-3.0', version: '>= 3.2')]

doors_dep = declare_dependency(
  link_with: static_library('lanes-doors',
    'lanes-access.c',
    'lanes-agent-door.c',
    'lanes-approval-door.c',
    'lanes-bus-method.c',
    'lanes-exchange.c',
    'lanes-fleet-door.c',
    'lanes-fleet-tools.c',
    'lanes-lane-door.c',
    'lanes-mcp-http.c',
    'lanes-mcp-stream.c',
    'lanes-mcp.c',
    'lanes-owner-door.c',
    'lanes-rest.c',
    'lanes-runs-door.c',
    'lanes-takeover-door.c',
    dependencies: doors_deps,
  ),
  include_directories: '.',
  dependencies: doors_deps,
)
