library_sources += files('cycle_growth.c', 'root.c', 'solve.c')
