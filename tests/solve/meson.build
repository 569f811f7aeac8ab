unit_tests = ['root']
