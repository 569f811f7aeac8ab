unit_tests = ['reference', 'inverse', 'stress', 'claims', 'ties', 'equivalent']
slow_tests = ['certificate', 'stress_commands']
extras = [declare_dependency(sources: files('same_record.c'))]
