argument_sources = files('arguments.c', 'console.c')

# Outside a wheel it links the shared library, so it can use nothing but the public functions.
alphacalc = executable(
  'alphacalc',
  argument_sources,
  'gnuplot.c',
  'main.c',
  'page.c',
  'plot.c',
  c_args: strict_warnings,
  include_directories: [public_headers, private_headers],
  dependencies: [libm, gsl, gmp, flint],
  link_with: command_library,
  install: true,
  install_rpath: library_rpath,
)
