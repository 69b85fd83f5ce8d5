foreach name : ['catalogue', 'host', 'medium', 'recipe']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [test_dep, images_dep]),
    suite: 'images', protocol: 'tap', timeout: 120)
endforeach
