library_sources += files(
  'delegated.c',
  'digits.c',
  'inverse.c',
  'noisy_scan.c',
  'scan.c',
  'solve.c',
)
subdir('claims')
