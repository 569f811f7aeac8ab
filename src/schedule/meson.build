library_sources += files(
  'build.c',
  'combine.c',
  'combiner.c',
  'gauss.c',
  'reflected.c',
  'ring.c',
  'rule.c',
  'schedule.c',
  'walk.c',
)
