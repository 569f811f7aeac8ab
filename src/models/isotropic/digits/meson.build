library_sources += files(
  'intervals.c',
  'prove.c',
  'rate.c',
  'request.c',
  'schedule_growth.c',
  'solve.c',
  'step_growth.c',
  'tricomi.c',
  'uniform_growth.c',
)
