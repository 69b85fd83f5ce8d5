# The generated D-Bus types, which the daemon shares with its clients.
bus_sources = gnome.gdbus_codegen('lanes-bus',
  sources: 'io.github.agentlanes.Lanes.xml',
  interface_prefix: app_id + '.',
  namespace: 'LanesBus',
  object_manager: true,
  autocleanup: 'all',
)
bus_dep = declare_dependency(
  sources: bus_sources[1],
  link_with: static_library('lanes-bus', bus_sources, dependencies: base_dep, c_args: '-w'),
  include_directories: '.',
  dependencies: base_dep,
)

client_dep = declare_dependency(
  link_with: static_library('lanes-client', 'lanes-client.c', dependencies: bus_dep),
  dependencies: bus_dep,
)
