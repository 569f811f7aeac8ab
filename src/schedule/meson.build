library_sources += files('combine.c', 'rule.c', 'schedule.c')
