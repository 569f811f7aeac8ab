unit_tests = ['figures', 'records']

test(
  'api/memory',
  executable(
    'test_api_memory',
    'memory.c',
    dependencies: support,
    link_args: scarce_memory,
  ),
  timeout: 900,
)
