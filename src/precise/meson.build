library_sources += files(
  'ball.c',
  'ball_rate.c',
  'chain_minor.c',
  'chain_root.c',
  'decimal.c',
  'exact_schedule.c',
  'real.c',
  'root.c',
  'trapezoid.c',
)
