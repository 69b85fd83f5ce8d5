project('lanes', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')

app_id = 'io.github.agentlanes.Lanes'
pkglibexecdir = get_option('prefix') / get_option('libexecdir') / 'lanes'

config = configuration_data()
config.set_quoted('APP_ID', app_id)
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', 'lanes')
config.set_quoted('LOCALEDIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('BINDIR', get_option('prefix') / get_option('bindir'))
config.set_quoted('DATADIR', get_option('prefix') / get_option('datadir'))
config.set_quoted('PKGLIBEXECDIR', pkglibexecdir)
if get_option('b_sanitize') != 'none'
  config.set('LANES_SANITIZED', true)
endif
configure_file(output: 'config.h', configuration: config)

# Tells a program that it runs from a build tree; see lanes_program_path().
configure_file(output: 'lanes-uninstalled', configuration: configuration_data())

add_project_arguments(
  '-I' + meson.project_build_root(),
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-fstack-clash-protection',
    '-fstack-protector-strong',
  ),
  language: 'c',
)
if get_option('optimization') not in ['0', 'plain']
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2', language: 'c')
endif
add_project_link_arguments(
  cc.get_supported_link_arguments('-Wl,-z,relro', '-Wl,-z,now', '-Wl,-z,noexecstack'),
  language: 'c',
)

# For a target that a sanitized build must leave plain.
unsanitized = {
  'c_args': get_option('b_sanitize') != 'none' ? ['-fno-sanitize=all'] : [],
  'override_options': ['b_sanitize=none'],
}

subdir('data')
subdir('resources')
subdir('src')
if get_option('tests')
  subdir('tests')
endif
subdir('po')
