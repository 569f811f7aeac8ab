unit_tests = ['chains']
