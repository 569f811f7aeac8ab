unit_tests = ['layout', 'steps', 'spectrum', 'transitions', 'data', 'cases']

extras = declare_dependency(
  link_with: static_library(
    'sample',
    'sample.c',
    reader_sources,
    c_args: strict_warnings,
    dependencies: [support, libcsv],
  ),
  dependencies: libcsv,
)
