lane_deps = [backends_dep, images_dep, link_dep, proxy_dep, gate_dep, screen_dep, history_dep]

lane_dep = declare_dependency(
  link_with: static_library('lanes-lane',
    'lanes-admission.c',
    'lanes-budget.c',
    'lanes-fleet-create.c',
    'lanes-fleet.c',
    'lanes-lane-control.c',
    'lanes-lane-life.c',
    'lanes-lane-park.c',
    'lanes-lane-save.c',
    'lanes-lane-wire.c',
    'lanes-lane.c',
    'lanes-place.c',
    'lanes-settings.c',
    'lanes-state.c',
    'lanes-takeover.c',
    dependencies: lane_deps,
  ),
  include_directories: '.',
  dependencies: lane_deps,
)
