# The tests here are found by name; see docs/testing.md. This is only what they need compiled.
shared_module('lookups', 'attacks/lookups.c', dependencies: dependency('dl'), kwargs: unsanitized)
