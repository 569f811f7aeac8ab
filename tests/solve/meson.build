unit_tests = ['root', 'signs']
