support = declare_dependency(
  link_with: [
    static_library(
      'support',
      'support/check.c',
      'support/reference.c',
      c_args: '-DREFERENCE_FOLDER="@0@"'.format(meson.current_source_dir() / 'reference'),
      include_directories: [public_headers, private_headers],
      dependencies: [cmocka, gsl],
    ),
    internals,
  ],
  include_directories: [include_directories('.'), public_headers, private_headers],
  dependencies: [cmocka] + library_dependencies,
)

# For support/scarce.h.
scarce_memory = '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup'

tap = find_program('support/tap.sh')

# Each folder lists its cmocka programs in `unit_tests` and `slow_tests`, and what else they need in `extras`.
folders = [
  'support',
  'core',
  'linalg',
  'schedule',
  'solve',
  'precise',
  'features',
  'models/curvatures',
  'models/isotropic',
  'models/isotropic/step',
  'models/isotropic/digits',
  'models/isotropic/bounds',
  'problem',
  'questions',
  'known',
  'particles',
  'momentum',
  'law',
  'read',
  'api',
  'cli',
]
# The slow tests start first, so that no core waits for the last.
foreach folder : folders
  unit_tests = []
  slow_tests = []
  extras = []
  subdir(folder)
  foreach name : unit_tests + slow_tests
    program = executable('test_@0@_@1@'.format(folder.underscorify(), name), folder / name + '.c', dependencies: [support, extras])
    test(
      folder / name,
      tap,
      args: program,
      protocol: 'tap',
      depends: alphacalc,
      suite: name in slow_tests ? ['slow'] : [],
      priority: name in slow_tests ? 1 : 0,
      timeout: 900,
    )
  endforeach
endforeach

test('layers', find_program('layers.sh'), args: find_program('../.ci/layers.py').full_path())
test('docs', find_program('docs.py'), args: alphacalc, suite: 'slow', priority: 1, timeout: 900)
test('tables', find_program('../scripts/tables'), args: ['--check', '--command', alphacalc], suite: 'slow', priority: 1, timeout: 900)

subdir('compat')
subdir('bench')
