# OpenBLAS stands before GSL, whose own CBLAS is far slower.
known_problems = declare_dependency(
  link_with: static_library(
    'known',
    'axis.c',
    'draw.c',
    'draw_axes.c',
    'draw_spectra.c',
    'draw_table.c',
    'even.c',
    'forms.c',
    'gram.c',
    'judge.c',
    'momentum.c',
    'optimizer.c',
    'pose.c',
    'schedule.c',
    include_directories: ['..', public_headers, private_headers],
    dependencies: [blas, gsl],
  ),
  dependencies: blas,
)

extras = [known_problems]
unit_tests = ['generator', 'momentum_generator']
slow_tests = ['sample']
