shared_module('mishaps', 'mishaps.c', override_options: ['b_sanitize=none'])
