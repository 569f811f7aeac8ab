unit_tests = ['reference', 'inverse', 'stress', 'claims', 'ties', 'stress_commands', 'equivalent']
slow_tests = ['certificate']
extras = [declare_dependency(sources: files('same_record.c'))]
