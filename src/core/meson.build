library_sources += files('context.c', 'decimal.c', 'random.c', 'record.c', 'spelling.c', 'threads.c')
