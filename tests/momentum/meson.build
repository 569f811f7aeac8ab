unit_tests = ['decay', 'options']
