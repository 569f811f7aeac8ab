library_sources = []
library_parts = []
library_dependencies = [libm, gsl, openmp, gmp, mpfr, cubature]

foreach folder : ['core', 'problem', 'step', 'schedule', 'solve', 'claims', 'precise', 'bounds', 'population']
  subdir(folder)
endforeach

# Tests link this, to reach what the shared library hides.
internals = static_library(
  'internals',
  library_sources,
  c_args: strict_warnings,
  include_directories: [public_headers, private_headers],
  dependencies: library_dependencies,
  link_whole: library_parts,
  gnu_symbol_visibility: 'hidden',
)

subdir('cli')
