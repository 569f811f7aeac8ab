library_sources += files('random.c')
