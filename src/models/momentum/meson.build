library_sources += files('decay.c', 'model.c', 'overshoot.c')
subdir('exact')
subdir('transfer')
