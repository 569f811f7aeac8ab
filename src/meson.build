library_sources = []
library_parts = []
library_dependencies = [libm, gsl, openmp, gmp, mpfr, flint, cubature, jansson, libcsv]

# linalg/dense.c loads these two when they are first needed.
library_dependencies += [cc.find_library('dl'), dependency('threads')]
foreach loaded : [blas, lapacke]
  library_dependencies += loaded.partial_dependency(compile_args: true, includes: true)
endforeach

# Each folder includes only those above it.
layers = [
  'core',
  'linalg',
  'schedule',
  'model',
  'solve',
  'precise',
  'scalar',
  'features',
  'particles',
  'runs',
  'models/curvatures',
  'models/isotropic',
  'models/momentum',
  'models/spectrum',
  'models/table',
  'problem',
  'questions',
  'commands',
  'io/read',
  'io/write',
  'api',
]
foreach folder : layers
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

alphacalc_library = shared_library(
  'alphacalc',
  link_whole: internals,
  dependencies: library_dependencies,
  version: meson.project_version(),
  soversion: '1',
  install: not get_option('python'),
)

# What the command links, and its `install_rpath`, by which it finds the library outside the system's
# own folders. In a wheel it holds the library, since pip puts the two in unrelated places.
if get_option('python')
  command_library = internals
  library_rpath = ''
else
  command_library = alphacalc_library
  library_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

  install_headers('../include/alphacalc/alphacalc.h', subdir: 'alphacalc')
  import('pkgconfig').generate(
    name: 'alphacalc',
    description: 'The tail index of SGD on least squares',
    libraries: ['-L${libdir}', '-lalphacalc'],
  )
endif

subdir('cli')
