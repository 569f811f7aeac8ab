library_sources += files('cycle_growth.c', 'inverse.c', 'root.c', 'scan.c', 'solve.c')
