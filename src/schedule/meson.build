library_sources += files('build.c', 'combine.c', 'ring.c', 'rule.c', 'schedule.c')
