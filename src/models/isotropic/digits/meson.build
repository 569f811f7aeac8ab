library_sources += files(
  'chain_growth.c',
  'exact_plan.c',
  'islands.c',
  'prove.c',
  'root.c',
  'schedule_growth.c',
  'step_growth.c',
  'tricomi.c',
  'uniform_growth.c',
)
