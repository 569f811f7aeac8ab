library_sources += files('draw_law.c', 'listed.c', 'model.c', 'rate.c', 'sampler.c')
