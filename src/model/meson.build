library_sources += files('options.c')
