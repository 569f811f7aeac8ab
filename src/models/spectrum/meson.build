library_sources += files('gaussian_rows.c', 'model.c')
