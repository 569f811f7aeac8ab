library_sources += files('model.c', 'options.c', 'walk_rate.c')
