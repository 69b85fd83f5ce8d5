# With -Dwindow_only=true, scripts stand in for the programs that must run on the host.
configure_file(
  input: 'lanes.in',
  output: 'lanes',
  configuration: {'pkglibexecdir': pkglibexecdir},
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
install_data('lanesd', install_dir: pkglibexecdir, install_mode: 'rwxr-xr-x')
