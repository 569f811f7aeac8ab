library_sources += files('balance.c', 'band.c', 'build.c', 'chain.c', 'combine.c', 'gaussian_rate.c', 'panels.c', 'perron.c', 'rule.c')
