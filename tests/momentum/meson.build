unit_tests = ['decay', 'options', 'transfer']
