library_sources += files('bracket.c', 'root.c', 'signs.c')
