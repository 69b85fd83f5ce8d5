# Files that are installed, or compiled into the programs as resources.

install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0/schemas')
gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')

icon_dir = get_option('datadir') / 'icons/hicolor'
install_data('icons' / app_id + '.svg', install_dir: icon_dir / 'scalable/apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: icon_dir / 'symbolic/apps')

desktop_file = i18n.merge_file(
  input: configure_file(
    input: app_id + '.desktop.in',
    output: '@PLAINNAME@',
    configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  ),
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)

screenshots_url = get_option('screenshots_url')
if screenshots_url == ''
  screenshots_dir = get_option('prefix') / get_option('datadir') / 'lanes/screenshots'
  screenshots_url = 'file://' + screenshots_dir
  install_subdir('../docs/screenshots', install_dir: screenshots_dir, strip_directory: true)
endif
metainfo_file = i18n.merge_file(
  input: configure_file(
    input: app_id + '.metainfo.xml.in',
    output: '@PLAINNAME@',
    configuration: {'screenshots': screenshots_url},
  ),
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)

# The page gets its list of commands from the program, in src/cli.
manual_source = files('lanes.1')
make_manual = find_program('make-manual')

install_data('completion/_lanes', install_dir: get_option('datadir') / 'zsh/site-functions')
install_data('completion/lanes.fish', install_dir: get_option('datadir') / 'fish/vendor_completions.d')
install_data('completion/lanes.bash',
  rename: 'lanes',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

gnome.post_install(glib_compile_schemas: true)
