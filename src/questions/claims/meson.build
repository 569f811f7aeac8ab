library_sources += files('case.c', 'judge.c', 'table.c')
