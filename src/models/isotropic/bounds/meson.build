library_sources += files('chain.c', 'cycle.c', 'factors.c', 'moments.c', 'norm_bound.c')
