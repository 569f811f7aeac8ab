library_sources += files('build.c', 'combine.c', 'combiner.c', 'ring.c', 'rule.c', 'schedule.c')
