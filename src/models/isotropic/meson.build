library_sources += files('gaussian_rate.c', 'model.c', 'panels.c')
subdir('step')
subdir('digits')
subdir('bounds')
