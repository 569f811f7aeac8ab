library_sources += files('case.c', 'judge.c', 'proof.c', 'table.c', 'ties.c')
