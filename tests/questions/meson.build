unit_tests = ['reference', 'inverse', 'stress', 'claims', 'equivalent']
extras = [declare_dependency(sources: files('same_record.c'))]
