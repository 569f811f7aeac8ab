library_sources += files('context.c', 'decimal.c', 'random.c', 'threads.c')
