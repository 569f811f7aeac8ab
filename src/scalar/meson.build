library_sources += files('batch_law.c', 'factor.c', 'light.c', 'steps.c')
