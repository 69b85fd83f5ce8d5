# Styles, icons and the demo shop, compiled into the programs that use them.

window_resources = gnome.compile_resources('lanes-window-resources', 'window.gresource.xml',
  source_dir: ['../ui', '../data'],
  c_name: 'lanes_window',
)
