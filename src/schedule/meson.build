library_sources += files('combine.c', 'ring.c', 'rule.c', 'schedule.c')
