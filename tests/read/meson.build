unit_tests = ['numbers', 'layout', 'steps', 'spectrum', 'transitions', 'data', 'cases', 'exports']

extras = declare_dependency(
  link_with: static_library('sample', 'sample.c', dependencies: support),
)
