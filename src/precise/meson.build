library_sources += files('chain_minor.c', 'decimal.c', 'real.c', 'trapezoid.c')
