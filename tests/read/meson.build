unit_tests = ['numbers', 'layout', 'steps', 'spectrum', 'transitions', 'data', 'cases', 'exports']

extras = declare_dependency(
  link_with: static_library('sample', 'sample.c', dependencies: support),
)

test(
  'read/memory',
  executable(
    'test_read_memory',
    'memory.c',
    dependencies: [support, extras],
    link_args: scarce_memory,
  ),
  timeout: 900,
)
