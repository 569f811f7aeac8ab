unit_tests = ['comparisons']
