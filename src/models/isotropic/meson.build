library_sources += files(
  'cycle_growth.c',
  'gaussian_rate.c',
  'model.c',
  'panels.c',
  'tail_shares.c',
)
subdir('step')
subdir('digits')
subdir('balls')
subdir('bounds')
subdir('law')
