unit_tests = ['reference', 'stress']
