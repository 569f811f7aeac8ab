subdir('read')

argument_sources = files('options.c')
writer_sources = files('console.c', 'write/cell.c', 'write/escape.c', 'write/writer.c')

alphacalc = executable(
  'alphacalc',
  argument_sources,
  reader_sources,
  writer_sources,
  'axis.c',
  'batch.c',
  'describe.c',
  'inputs.c',
  'main.c',
  'outcome.c',
  'commands/bounds.c',
  'commands/check.c',
  'commands/check_grid.c',
  'commands/h.c',
  'commands/overview.c',
  'commands/regimes.c',
  'commands/solve.c',
  'commands/sweep.c',
  'commands/tune.c',
  'commands/verdict.c',
  'write/gnuplot.c',
  'write/plot.c',
  c_args: strict_warnings,
  include_directories: [public_headers, private_headers],
  dependencies: [libm, gsl, openmp, jansson, libcsv],
  link_with: alphacalc_library,
  install: true,
  install_rpath: library_rpath,
)
