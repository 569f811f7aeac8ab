library_sources += files('balance.c', 'band.c', 'chain.c', 'perron.c')
