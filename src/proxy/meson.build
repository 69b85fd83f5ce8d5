llhttp_dep = dependency('libllhttp', version: '>= 8.1', required: false)
if not llhttp_dep.found()
  # Debian 12 has no libllhttp, but its node-llhttp package carries the C sources.
  if not import('fs').exists('/usr/share/llhttp/llhttp.c')
    error('llhttp is missing. Install libllhttp-dev, or node-llhttp on Debian 12.')
  endif
  llhttp_headers = include_directories('/usr/share/include/llhttp', is_system: true)
  llhttp_dep = declare_dependency(
    include_directories: llhttp_headers,
    link_with: static_library('llhttp',
      '/usr/share/llhttp/api.c',
      '/usr/share/llhttp/http.c',
      '/usr/share/llhttp/llhttp.c',
      c_args: ['-w', '-DLLHTTP_STRICT_MODE=1'],
      include_directories: llhttp_headers,
    ),
  )
endif

proxy_lib = static_library('lanes-proxy',
  'lanes-authority.c',
  'lanes-http-message.c',
  'lanes-mask.c',
  'lanes-peer.c',
  'lanes-proxy-exchange.c',
  'lanes-proxy-reply.c',
  'lanes-proxy-tunnel.c',
  'lanes-proxy.c',
  'lanes-spool.c',
  'lanes-upstream.c',
  dependencies: [gate_dep, llhttp_dep],
)

proxy_dep = declare_dependency(
  link_with: proxy_lib,
  include_directories: '.',
  dependencies: gate_dep,
)
