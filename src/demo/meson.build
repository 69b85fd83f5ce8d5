demo_resources = gnome.compile_resources('lanes-demo-resources', 'lanes-demo.gresource.xml',
  source_dir: meson.project_source_root() / 'resources',
  c_name: 'lanes_demo',
  extra_args: '--manual-register',
)

demo_dep = declare_dependency(
  link_with: static_library('lanes-demo',
    'lanes-demo.c',
    'lanes-shop-pages.c',
    'lanes-shop.c',
    demo_resources,
    dependencies: agents_dep,
  ),
  include_directories: '.',
  dependencies: agents_dep,
)
