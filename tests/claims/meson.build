unit_tests = ['claims']
