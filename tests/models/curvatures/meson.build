unit_tests = ['listed', 'sgd', 'stress']
