unit_tests = ['chains', 'walk']
