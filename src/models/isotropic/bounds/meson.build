library_sources += files('chain.c', 'cycle.c', 'factors.c', 'linear.c')
