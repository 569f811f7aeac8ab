library_sources += files('features.c', 'variance.c')
