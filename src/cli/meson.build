subdir('read')

argument_sources = files('options.c')
cell_source = files('write/cell.c')

alphacalc = executable(
  'alphacalc',
  argument_sources,
  reader_sources,
  cell_source,
  'axis.c',
  'batch.c',
  'console.c',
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
  'write/escape.c',
  'write/gnuplot.c',
  'write/plot.c',
  'write/writer.c',
  c_args: strict_warnings,
  include_directories: [public_headers, private_headers],
  dependencies: [libm, gsl, openmp, jansson, libcsv],
  link_with: alphacalc_library,
  install: true,
  install_rpath: library_rpath,
)
