unit_tests = ['options']
