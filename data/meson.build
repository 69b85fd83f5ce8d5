# Files that are installed, or compiled into the programs as resources.

install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0/schemas')
gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')

icon_dir = get_option('datadir') / 'icons/hicolor'
install_data('icons' / app_id + '.svg', install_dir: icon_dir / 'scalable/apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: icon_dir / 'symbolic/apps')

gnome.post_install(glib_compile_schemas: true)
