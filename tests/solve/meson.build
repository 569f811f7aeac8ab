unit_tests = ['reference', 'root', 'inverse', 'stress']
