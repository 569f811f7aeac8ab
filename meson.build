project(
  'alphacalc',
  'c',
  version: '1.0.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=0.61',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DALPHACALC_VERSION="@0@"'.format(meson.project_version()),
  '-fno-math-errno',
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

# clang would warn of each simd loop that it leaves scalar, as it does every instrumented one.
if cc.get_id() == 'clang'
  add_project_arguments('-Wno-pass-failed', language: 'c')
endif

# With this analysis, gcc 12 leaves out vzeroupper where AVX code calls a static function. On Intel's
# processors every later exp and log is then several times as slow.
if cc.get_id() == 'gcc'
  add_project_arguments('-fno-ipa-ra', language: 'c')
endif

strict_warnings = cc.get_supported_arguments(
  '-Wpedantic',
  '-Wconversion',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wcast-qual',
  '-Wwrite-strings',
  '-Wformat=2',
  '-Wundef',
  '-Wvla',
)

libm = cc.find_library('m')
openmp = dependency('openmp')
gsl = dependency('gsl', required: false)
gmp = dependency('gmp', required: false)
mpfr = dependency('mpfr', required: false)
# Arb is part of FLINT from version 3. Before that it has a library of its own, and neither has a
# file for pkg-config.
flint = dependency('flint', version: '>=3', required: false)
if not flint.found()
  flint = cc.find_library('flint-arb', has_headers: 'arb.h', required: false)
  if flint.found()
    flint = declare_dependency(dependencies: [flint, cc.find_library('flint')])
  endif
endif
blas = dependency('openblas', required: false)
lapacke = dependency('lapacke', required: false)
jansson = dependency('jansson', required: false)
cubature = cc.find_library('cubature', has_headers: 'cubature.h', required: false)
libcsv = cc.find_library('csv', has_headers: 'csv.h', required: false)

# All of these are required: each by the name of its file, with its package in Debian.
c_libraries = [
  ['libgsl', 'libgsl-dev', gsl],
  ['libgmp', 'libgmp-dev', gmp],
  ['libmpfr', 'libmpfr-dev', mpfr],
  ['libflint (with Arb)', 'libflint-arb-dev', flint],
  ['libopenblas', 'libopenblas-pthread-dev', blas],
  ['liblapacke', 'liblapacke-dev', lapacke],
  ['libjansson', 'libjansson-dev', jansson],
  ['libcubature', 'libcubature-dev', cubature],
  ['libcsv', 'libcsv-dev', libcsv],
]
missing_libraries = []
missing_packages = find_program('pkg-config', 'pkgconf', required: false).found() ? [] : ['pkg-config']
foreach needed : c_libraries
  if not needed[2].found()
    missing_libraries += needed[0]
    missing_packages += needed[1]
  endif
endforeach
if missing_libraries.length() > 0
  error(
    'C libraries not found: @0@. On Debian or Ubuntu: sudo apt-get install @1@'.format(
      ', '.join(missing_libraries),
      ' '.join(missing_packages),
    ),
  )
endif

public_headers = include_directories('include')
private_headers = include_directories('src')

subdir('src')
subdir('docs')
if get_option('python')
  subdir('python')
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
if get_option('fuzz')
  subdir('tests/fuzz')
endif

if not get_option('python')
  install_data(
    'scripts/completion.bash',
    rename: 'alphacalc',
    install_dir: get_option('datadir') / 'bash-completion/completions',
  )
endif
