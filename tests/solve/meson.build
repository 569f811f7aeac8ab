unit_tests = ['reference']
