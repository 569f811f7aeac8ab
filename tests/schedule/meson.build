unit_tests = ['chains', 'lists']
