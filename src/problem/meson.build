library_sources += files('counterpart.c', 'options.c', 'problem.c', 'set.c', 'setting.c')
