library_sources += files(
  'cycle_growth.c',
  'inverse.c',
  'moments.c',
  'noisy_scan.c',
  'norm_bound.c',
  'prove.c',
  'question.c',
  'rate_digits.c',
  'scan.c',
  'solve.c',
  'solve_digits.c',
)
subdir('claims')
