library_sources += files('cycle_growth.c', 'inverse.c', 'noisy_scan.c', 'root.c', 'scan.c', 'solve.c')
