library_sources += files(
  'counterpart.c',
  'models.c',
  'problem.c',
  'set.c',
  'setting.c',
  'stepsizes.c',
)
