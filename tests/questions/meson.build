unit_tests = ['reference', 'inverse', 'stress', 'claims', 'equivalent']
