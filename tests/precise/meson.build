unit_tests = ['decimal']
