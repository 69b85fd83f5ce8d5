# Reading a lane's history as a client, and writing it to a file: for the commands and the window.
export_resources = gnome.compile_resources('lanes-export-resources', 'lanes-export.gresource.xml',
  source_dir: '../../resources',
  c_name: 'lanes_export',
)

export_dep = declare_dependency(
  link_with: static_library('lanes-export',
    'lanes-export-html.c',
    'lanes-export-ndjson.c',
    'lanes-export-webm.c',
    'lanes-export.c',
    'lanes-mark.c',
    'lanes-recording.c',
    export_resources,
    dependencies: client_dep,
  ),
  include_directories: '.',
  dependencies: client_dep,
)

# Apart from the rest, so that `lanes` loads no drawing library.
drawing_deps = [export_dep, dependency('cairo')]
drawing_dep = declare_dependency(
  link_with: static_library('lanes-mark-drawing', 'lanes-mark-drawing.c', dependencies: drawing_deps),
  dependencies: drawing_deps,
)

executable('lanes-slides', 'lanes-slides.c',
  dependencies: [drawing_dep, dependency('gdk-pixbuf-2.0'), dependency('pangocairo')],
  install: true,
  install_dir: pkglibexecdir,
)
