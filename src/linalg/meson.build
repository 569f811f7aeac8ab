library_sources += files('affine.c', 'balance.c', 'band.c', 'chain.c', 'perron.c')
