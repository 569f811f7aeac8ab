library_sources += files('context.c', 'decimal.c', 'memo.c', 'random.c', 'record.c', 'spelling.c', 'threads.c')
