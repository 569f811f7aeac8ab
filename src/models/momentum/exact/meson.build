library_sources += files('gram.c', 'moments.c', 'prove.c', 'radius.c')
