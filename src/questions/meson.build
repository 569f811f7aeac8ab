library_sources += files(
  'certificate.c',
  'delegated.c',
  'digits.c',
  'inverse.c',
  'law.c',
  'noisy_scan.c',
  'scan.c',
  'solve.c',
)
subdir('claims')
