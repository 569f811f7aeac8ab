unit_tests = ['threads']
