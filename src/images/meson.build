image_types = gnome.mkenums_simple('lanes-image-types', sources: 'lanes-image.h')

image_resources = gnome.compile_resources('lanes-image-resources', 'lanes-image.gresource.xml',
  source_dir: ['.', meson.project_source_root() / 'data'],
  c_name: 'lanes_image',
)

images_lib = static_library('lanes-images',
  'lanes-apt.c',
  'lanes-boot.c',
  'lanes-image-build.c',
  'lanes-image-command.c',
  'lanes-image-import.c',
  'lanes-image-job.c',
  'lanes-image-save.c',
  'lanes-image-sweep.c',
  'lanes-image.c',
  'lanes-medium.c',
  'lanes-oci.c',
  'lanes-podman.c',
  'lanes-recipe.c',
  'lanes-store.c',
  'lanes-vm-base.c',
  'lanes-workshop.c',
  image_resources,
  image_types,
  dependencies: base_dep,
)

images_dep = declare_dependency(
  sources: image_types[1],
  link_with: images_lib,
  include_directories: '.',
  dependencies: base_dep,
)
