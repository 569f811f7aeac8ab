library_sources += files('escape.c', 'json.c', 'writer.c')
