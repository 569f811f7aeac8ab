library_sources += files('decimal.c', 'random.c')
