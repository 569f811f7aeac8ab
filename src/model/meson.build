library_sources += files('model.c', 'options.c')
